package gittest

import "testing"

func TestTheSameFilesGiveTheSameCommit(t *testing.T) {
	commit := func(text string) string {
		r := New(t)
		r.Write(map[string]string{"folder/file": text})
		return r.Commit()
	}
	first := commit("a")
	t.Setenv("GIT_AUTHOR_NAME", "someone else")
	t.Setenv("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z")
	if again, other := commit("a"), commit("b"); again != first || other == first {
		t.Errorf("the commits are %s, %s and, of other text, %s", first, again, other)
	}
}
