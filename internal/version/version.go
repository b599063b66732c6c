// Package version identifies this build of the program.
package version

// Release is the program's version.
const Release = "0.1.0"
