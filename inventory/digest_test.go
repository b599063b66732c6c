package inventory

import "testing"

// Users' locks hold these digests. A failure here is mended in the code, never in the test.
func TestDigestNeverChanges(t *testing.T) {
	for want, parts := range map[string][]string{
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855": nil,
		"ba768b331fd86cec803be04e56ab2b3d4c0e98ef4ee4fcd4e72ad7cce61a1d1f": {""},
		"430fb1b4ac43316eca81fab27a1930ab8eff8fef6a1dc7903dce44bbc2790dc5": {"ab", "c"},
		"5310a58788781ab25d5ad7c3f85035824b4eb7bdfa394e0ac2186271472b5492": {"a", "bc"},
		"b31ecda7b73698429981b2ffc2863a959ae6d33bbb84b32a2f7adfb3109a5f16": {"∀ x\n", "toolchain", "100%d"},
	} {
		equal(t, Digest(parts...), want)
	}
}
