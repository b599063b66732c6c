// Package kernelcompare holds the tests that compare the built-in kernel with Lean's: on damaged declarations,
// which both must judge alike, and on heavy proofs, which both must accept.
package kernelcompare
