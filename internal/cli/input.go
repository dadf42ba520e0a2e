package cli

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"netrender/diag"
	"netrender/internal/parse"
	"netrender/internal/source"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// An input is the config that a SOURCE argument leads to.
type input struct {
	// Name is what messages call it, and Data its bytes as given. Data is nil
	// unless one file holds the config.
	Name string
	Data []byte
	parse.Result
	// Found says where the config came from, and holds the instance ID.
	Found *source.Result
}

// load reads and parses a SOURCE. Problems in the config are left in the
// input's Diagnostics, for the caller to print together with its own.
func (a *app) load(cmd *cobra.Command, arg string, nics []model.NIC) (*input, error) {
	found, err := source.Read(cmd.Context(), arg, source.Options{Stdin: a.stdin, NICs: nics})
	if err != nil {
		return nil, sourceFailure(found.Diagnostics, err)
	}
	in := &input{Name: found.Winner.Detail, Found: found}
	if in.Result, err = found.Parse(nics); err != nil {
		return nil, sourceFailure(found.Diagnostics, err)
	}
	if found.Document != nil {
		in.Data = found.Document.Data
	}
	return in, nil
}

// sourceFailure gives a source's error its exit status, and the warnings that
// came before it, which often name the cause.
func sourceFailure(warnings diag.List, err error) error {
	failure, ok := errors.AsType[*source.Error](err)
	if !ok {
		return err
	}
	code := exitBadInput
	if failure.Unreachable {
		code = exitCannot
	}
	return &exitError{code, slices.Concat(warnings, diag.List{failure.Diagnostic}).Err()}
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
