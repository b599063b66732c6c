// Package leanhelper holds the source of the Lean helper, which streams facts
// about constants and judges nothing.
package leanhelper

import "embed"

// Source holds the helper's modules, under Formal/.
//
//go:embed Formal
var Source embed.FS

// Planted is the module that the helper reads in its self-test.
//
//go:embed Planted.lean
var Planted []byte
