package facts

import "formal/internal/engine/cache"

// A memo holds answers of one kind. All the answers about one module share an entry of the store.
type memo[V any] struct {
	store   *cache.Store
	kind    string
	entries map[string]map[string]V
	dirty   map[string]bool
}

type table interface {
	open(store *cache.Store, kind string)
	isDirty() bool
	flush()
}

func (m *memo[V]) open(store *cache.Store, kind string) {
	*m = memo[V]{store: store, kind: kind, entries: map[string]map[string]V{}, dirty: map[string]bool{}}
}

func (m *memo[V]) entry(moduleKey string) map[string]V {
	entry, loaded := m.entries[moduleKey]
	if !loaded {
		if !m.store.Get(m.kind+moduleKey, &entry) || entry == nil {
			entry = map[string]V{}
		}
		m.entries[moduleKey] = entry
	}
	return entry
}

func (m *memo[V]) get(moduleKey, question string) (V, bool) {
	answer, ok := m.entry(moduleKey)[question]
	return answer, ok
}

func (m *memo[V]) put(moduleKey, question string, answer V) {
	m.entry(moduleKey)[question], m.dirty[moduleKey] = answer, true
}

func (m *memo[V]) isDirty() bool { return len(m.dirty) > 0 }

func (m *memo[V]) flush() {
	for moduleKey := range m.dirty {
		m.store.Put(m.kind+moduleKey, m.entries[moduleKey])
	}
	clear(m.dirty)
}

// recall answers each question from m, and has ask answer the rest together.
func recall[Q, V any](m *memo[V], questions []Q, key func(Q) (moduleKey, question string), ask func([]Q) ([]V, error)) ([]V, error) {
	answers := make([]V, len(questions))
	var open []Q
	var places []int
	for i, q := range questions {
		var known bool
		if answers[i], known = m.get(key(q)); !known {
			open, places = append(open, q), append(places, i)
		}
	}
	if len(open) == 0 {
		return answers, nil
	}
	fresh, err := ask(open)
	if err != nil {
		return nil, err
	}
	for i, answer := range fresh {
		moduleKey, question := key(open[i])
		m.put(moduleKey, question, answer)
		answers[places[i]] = answer
	}
	return answers, nil
}
