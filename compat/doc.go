// Package compat tests that what release 1 gave its users still works: exported names, commands and flags, run
// folders, ledgers, and scenario and target files.
//
// Everything in testdata was written by release 1 (commit eb4fb87), or shipped with it. Users have files like these,
// so never edit or regenerate them to make a test pass. testdata/README.md says how each was made.
package compat
