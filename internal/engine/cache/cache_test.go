package cache

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestADamagedOrMisplacedEntryIsAMiss(t *testing.T) {
	s := &Store{dir: t.TempDir()}
	s.Put("a", "first")
	var value string
	if !s.Get("a", &value) || value != "first" {
		t.Fatalf("got %q", value)
	}
	whole, _ := os.ReadFile(s.path("a"))
	flipped := append([]byte(nil), whole...)
	flipped[len(flipped)-1] ^= 1
	for key, data := range map[string][]byte{"a": flipped, "b": whole, "c": whole[:10]} {
		if err := os.WriteFile(s.path(key), data, 0o600); err != nil {
			t.Fatal(err)
		}
		if s.Get(key, &value) {
			t.Errorf("%s is a hit", key)
		}
	}
}

func TestAnotherBuildSeesNoEntry(t *testing.T) {
	s := &Store{dir: t.TempDir(), salt: "one"}
	s.Put("a", 1)
	if (&Store{dir: s.dir, salt: "two"}).Get("a", new(int)) {
		t.Error("a hit")
	}
}

func TestTrimDropsTheLeastRecentlyUsed(t *testing.T) {
	s := &Store{dir: t.TempDir()}
	for age, key := range []string{"new", "old", "oldest but used"} {
		s.Put(key, strings.Repeat("x", 1000))
		then := time.Now().Add(-time.Duration(age) * time.Hour)
		if err := os.Chtimes(s.path(key), then, then); err != nil {
			t.Fatal(err)
		}
	}
	s.Get("oldest but used", new(string))
	s.trim(2500)
	for key, want := range map[string]bool{"new": true, "old": false, "oldest but used": true} {
		if s.Get(key, new(string)) != want {
			t.Errorf("%s: kept is not %v", key, want)
		}
	}
}

func TestKeysKeepTheirPartsApart(t *testing.T) {
	if Key("ab", "c") == Key("a", "bc") {
		t.Error("equal keys")
	}
}
