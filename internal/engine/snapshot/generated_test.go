package snapshot

import "testing"

func TestACheckoutIsNoPartOfTheLakeFolder(t *testing.T) {
	for path, want := range map[string]bool{
		"/p/.lake/made": true, "/p/.lake/packages/d/.lake/build/made": true,
		"/p/made": false, "/p/.lake/../made": false, "/p/.lake/packages/d/made": false,
	} {
		if got := isInLakeFolder(path); got != want {
			t.Errorf("%s: %v, not %v", path, got, want)
		}
	}
}
