package inspect

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/term"
)

// An identity covers a declaration and all that it reaches, proofs included, since a kernel may unfold those.
type identity = [sha256.Size]byte

// A record is what is cached of one module: the footprints found so far, which hold while ReplayKey does.
//
// A module that users edit has one record, whatever its content. Its identities outlive an edit, so that the kernels
// are asked again only about what the edit changed or reaches.
type record struct {
	ReplayKey string
	Sets      [][]storedCause
	// These three are by declaration: its place in the module, its set, and its identity if users edit the module.
	Offsets, SetOf []uint32
	Identities     []identity
}

type storedCause struct {
	Module leanname.Name
	Offset uint32
	Kind   causeKind
}

// records loads and saves the records of the modules that a walk enters.
type records struct {
	*Footprints
	store     *cache.Store
	place     string
	replayKey func(leanname.Name) string
	// restored and changed are by module.
	restored, changed []bool
	identities        map[term.Const]identity
	accepted          map[identity]bool
	content           []byte
}

func newRecords(f *Footprints, store *cache.Store, place string, replayKey func(leanname.Name) string) *records {
	return &records{Footprints: f, store: store, place: place, replayKey: replayKey, restored: make([]bool, len(f.Modules)), changed: make([]bool, len(f.Modules)),
		identities: map[term.Const]identity{}, accepted: map[identity]bool{}}
}

// key is empty for a module that is not worth a record: walking the toolchain's is as quick as reading one.
func (r *records) key(m *library.Module) string {
	switch plan := r.kernels.Plan(m.Name); {
	case r.store == nil || r.modules[m.Index].Untrusted || m.InToolchain && !plan.Replays():
		return ""
	case r.modules[m.Index].IsEdited():
		return cache.Key("record", r.place, m.Name.String(), fmt.Sprint(plan))
	}
	return cache.Key("record", r.replayKey(m.Name))
}

func (r *records) restore(m *library.Module) {
	if r.restored[m.Index] {
		return
	}
	r.restored[m.Index] = true
	var stored record
	if key := r.key(m); key == "" || !r.store.Get(key, &stored) {
		return
	}
	for _, id := range stored.Identities {
		r.accepted[id] = true
	}
	if stored.ReplayKey != r.replayKey(m.Name) {
		return
	}
	sets := make([]setID, len(stored.Sets))
	for i, set := range stored.Sets {
		causes := make([]cause, len(set))
		for j, c := range set {
			causes[j] = causeOf(r.Module(c.Module).First+term.Const(c.Offset), c.Kind)
		}
		sets[i] = r.sets.of(causes)
	}
	for i, offset := range stored.Offsets {
		id := m.First + term.Const(offset)
		if r.footprint[id] = sets[stored.SetOf[i]]; stored.Identities != nil {
			r.identities[id] = stored.Identities[i]
		}
	}
}

// identify works out the identities of a component's members, and reports whether the kernels have accepted them before.
func (r *records) identify(members []term.Const) (accepted bool) {
	home := r.Home(members[0])
	if r.store == nil || !r.modules[home.Index].IsEdited() {
		return false
	}
	// A record serves one module under one plan, and so must what it says was accepted.
	content := fmt.Append(r.content[:0], home.Name, r.kernels.Plan(home.Name))
	for _, id := range members {
		node := r.graph.Node(id)
		content = binary.AppendUvarint(append(content, node.Digest[:]...), uint64(len(node.Edges)))
		for _, used := range node.Edges {
			if at, isMember := slices.BinarySearch(members, used); isMember {
				content = binary.AppendUvarint(append(content, 'm'), uint64(at))
			} else if known, ok := r.identities[used]; ok {
				content = append(append(content, 'i'), known[:]...)
			} else {
				// Any other declaration is known by its place in a module whose key covers all beneath it.
				m := r.Home(used)
				content = binary.AppendUvarint(append(append(content, 'k'), r.modules[m.Index].Key...), uint64(used-m.First))
			}
		}
	}
	whole := sha256.Sum256(content)
	r.content, accepted = content, true
	for i, id := range members {
		r.identities[id] = sha256.Sum256(binary.AppendUvarint(whole[:], uint64(i)))
		accepted = accepted && r.accepted[r.identities[id]]
	}
	return accepted
}

func (r *records) save() {
	for _, m := range r.Modules {
		if key := r.key(m); r.changed[m.Index] && key != "" {
			r.store.Put(key, r.recordOf(m))
		}
	}
	clear(r.changed)
}

func (r *records) recordOf(m *library.Module) *record {
	stored, places := &record{ReplayKey: r.replayKey(m.Name)}, map[setID]uint32{}
	for id := m.First; id < m.End(); id++ {
		set := r.footprint[id]
		// A refusal is found again, for its reason. Where users edit, a declaration in a record counts as accepted.
		if set == 0 || slices.ContainsFunc(r.sets.members[set], func(c cause) bool {
			return c.kind() >= isRejected || c.kind() >= evaluates && r.modules[r.Home(c.id()).Index].IsEdited()
		}) {
			continue
		}
		if _, known := places[set]; !known {
			places[set] = uint32(len(stored.Sets))
			var causes []storedCause
			for _, c := range r.sets.members[set] {
				home := r.Home(c.id())
				causes = append(causes, storedCause{home.Name, uint32(c.id() - home.First), c.kind()})
			}
			stored.Sets = append(stored.Sets, causes)
		}
		stored.Offsets, stored.SetOf = append(stored.Offsets, uint32(id-m.First)), append(stored.SetOf, places[set])
		if r.modules[m.Index].IsEdited() {
			stored.Identities = append(stored.Identities, r.identities[id])
		}
	}
	return stored
}
