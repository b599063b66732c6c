// Package engine makes the decisions that the Lean package Policy specifies:
// which rows a reader sees, and where data may be placed.
package engine

import "slices"

// A Row is what a filter decides on.
type Row struct {
	Tenant string
	Level  uint64
	Tags   []string
}

// A Layer is one filter.
type Layer func(Row) bool

// TenantIs admits the rows of one tenant.
func TenantIs(tenant string) Layer { return func(r Row) bool { return r.Tenant == tenant } }

// LevelAtMost admits rows up to a level of sensitivity.
func LevelAtMost(level uint64) Layer { return func(r Row) bool { return r.Level <= level } }

// WithoutTag admits the rows that lack a tag.
func WithoutTag(tag string) Layer { return func(r Row) bool { return !slices.Contains(r.Tags, tag) } }

// Admits reports whether every layer admits the row.
func Admits(layers []Layer, row Row) bool {
	return !slices.ContainsFunc(layers, func(admits Layer) bool { return !admits(row) })
}

// A Session gains layers and reads rows, in any order.
type Session struct {
	layers []Layer
}

// Narrow adds a layer for all later reads.
func (s *Session) Narrow(layer Layer) { s.layers = append(s.layers, layer) }

// Read reports whether the row may be handed out now.
func (s *Session) Read(row Row) bool { return Admits(s.layers, row) }
