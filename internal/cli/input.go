package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"netrender/internal/parse"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// An input is the config that a SOURCE argument leads to.
type input struct {
	// Name is what messages call it, and Data its bytes as given.
	Name string
	Data []byte
	parse.Result
}

// load reads and parses a SOURCE. Problems in the config are left in the
// input's Diagnostics, for the caller to print together with its own.
func (a *app) load(_ *cobra.Command, arg string, nics []model.NIC) (*input, error) {
	name, data, err := a.readFile(arg)
	if err != nil {
		return nil, err
	}
	return &input{name, data, parse.Parse(name, data, parse.Options{NICs: nics})}, nil
}

// readFile reads a file, or standard input for "-". It stops just past the
// size limit, which the parser then reports.
func (a *app) readFile(arg string) (name string, data []byte, err error) {
	name, from := "<stdin>", a.stdin
	if arg != "-" {
		file, err := os.Open(arg)
		if err != nil {
			return "", nil, usagef("%w", err)
		}
		defer file.Close() //nolint:errcheck // it is only read
		name, from = arg, file
	}
	if data, err = io.ReadAll(io.LimitReader(from, yamlnode.MaxEncodedSize+1)); err != nil {
		return "", nil, usagef("%w", err)
	}
	return name, data, nil
}
