package decl

// A Landmark is one of a chosen set of declarations, described up to where it reaches the others.
type Landmark struct {
	Decl
	Unsafe bool
	// Uses are the landmarks that it reaches without passing another, and Causes what it reaches in that way.
	// No landmark is looked for beneath a declaration from outside the repository.
	Uses   []Ref
	Causes []Cause
}

// A Named holds the landmarks of one name, or if there is none, near names.
type Named struct {
	Landmarks []Landmark
	Near      []string
}
