// Package e2e tests the built command as its users meet it: scripts, faults, installation and the tutorial.
package e2e
