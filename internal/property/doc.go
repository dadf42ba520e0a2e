// Package property holds the tests of what must be true for every input, from
// the parser through to the files. They try generated cases, from a fixed seed.
package property
