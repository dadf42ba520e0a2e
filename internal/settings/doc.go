// Package settings holds the test that makes silent loss impossible to add. It
// changes each setting of the model in turn, and fails unless every renderer
// then writes something else or reports the loss. The same run makes the table
// in docs/support.md.
package settings
