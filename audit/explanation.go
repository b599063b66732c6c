package audit

// A Footprint is what one constant states and rests on.
type Footprint struct {
	Name   string `json:"name"`
	Module string `json:"module"`
	// Kind is as in Tainted.
	Kind        string   `json:"kind"`
	Location    Location `json:"location,omitzero"`
	Statement   string   `json:"statement"`
	Assumptions []string `json:"assumptions"`
	// Inventoried says that a row was judged. Any other constant is held to the list that Scan applies.
	Inventoried bool      `json:"inventoried"`
	Verdict     Code      `json:"verdict"`
	Findings    []Finding `json:"findings"`
}

// An Explanation is a Footprint with its reasons.
type Explanation struct {
	Footprint
	// Routes holds the shortest path to each assumption; for sorryAx, to each hole.
	Routes []Route `json:"routes"`
	// ReadingList holds the package's definitions that give the statement its
	// meaning, each after those that it uses.
	ReadingList []Reading     `json:"reading_list"`
	TrustedBase []TrustedCode `json:"trusted_base"`
}

// A Route leads from a constant to an assumption.
type Route struct {
	Assumption string `json:"assumption"`
	// Native says that the word native-evaluation stands for the assumption.
	Native bool   `json:"native,omitempty"`
	Path   []Step `json:"path"`
}

// A Reading is a definition that a reviewer must read.
type Reading struct {
	Step
	Source string `json:"source"`
}
