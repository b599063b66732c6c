package snapshot

import "slices"

// A history is what an importer must know of some modules.
type history struct {
	// built is when one was last built.
	built int64
	// These say that one was edited and built since our build began, and that the artifact cache contradicts one.
	wasEditedAndBuilt, isContradicted bool
}

func (h history) with(other history) history {
	return history{max(h.built, other.built), h.wasEditedAndBuilt || other.wasEditedAndBuilt, h.isContradicted || other.isContradicted}
}

func (t *taking) historyOf(c candidate) history {
	h := history{built: c.now.Trace.Changed}
	h.wasEditedAndBuilt = c.IsEdited() && min(h.built, c.now.Source.Stamp.Changed) >= t.buildBegan.UnixNano()
	if c.IsEdited() && c.Origin != Package {
		h.built = max(h.built, t.lastMove(c.Module))
	}
	if c.settingsCount() || (len(c.now.Files) > 0 || c.now.MayRead) && !c.isPrecious {
		h.isContradicted = t.ArtifactCache.Contradicts(c.Olean, c.now.InputHash)
	}
	return h
}

// A candidate is one module's outputs, with what the ledger said of the module and what is seen now.
type candidate struct {
	Module
	was, now provenance
	// absent lists the folders in which a file that it needs may have come or gone.
	absent       []string
	imports      history
	interference interference
	// isPrecious marks what Mathlib imports, which is compiled again only on hard evidence.
	justCompiled, isPrecious bool
}

func (c candidate) isNew() bool { return c.justCompiled || !c.was.hasOutputsOf(c.now) }

func (c candidate) settingsCount() bool {
	hasWeakArguments := c.was.Settings.WeakArguments+c.now.Settings.WeakArguments != ""
	return c.IsEdited() || hasWeakArguments && !c.isPrecious
}

func (t *taking) standingOf(c candidate) standing {
	switch was, now := c.was, c.now; {
	case c.isNew():
		return t.standingOfNew(c)
	case was.Source.SHA256 != now.Source.SHA256 || c.settingsCount() && was.Settings != now.Settings:
		return stale
	case !c.isPrecious && was.Imports != now.Imports:
		return stale
	case c.IsEdited() && was.Warnings != now.Warnings:
		return stale
	case was.Doubtful || c.interference.standing != current || now.MayRead && now.Observed.Place == "" || !slices.Equal(was.fileDigests(), now.fileDigests()):
		return doubtful
	}
	return current
}

// standingOfNew judges outputs that the ledger does not know.
func (t *taking) standingOfNew(c candidate) standing {
	s, now := max(t.standingByTime(c), c.interference.standing), c.now
	// Times do not say which files another build saw. And of two results for one input, one has seen something else.
	isOthers, hasTwin := !c.justCompiled && (c.IsEdited() || !c.isPrecious), c.IsEdited() && now.InputHash != "" && now.InputHash == c.was.InputHash
	if isOthers && (now.MayRead || len(now.Use.Included) > 0 || hasTwin || t.hadOtherSettings(c)) {
		s = stale
	}
	isUnobserved := now.MayRead && now.Observed.Place == ""
	switch {
	case isUnobserved && !t.wasObserved:
		return stale
	case isUnobserved:
		return max(s, unobserved)
	// The store outlives the build folder, which CI may have saved before the audit.
	case s != current && c.interference.standing == current && !c.justCompiled && c.IsEdited() && t.Store.Get(now.key(c.Name), new(bool)):
		return current
	}
	return s
}
