// Manuals writes the man pages and the shell completions under the folder that
// it is given. SOURCE_DATE_EPOCH sets the pages' date.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"netrender/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: manuals DIR")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(dir string) error {
	man := filepath.Join(dir, "man")
	if err := os.MkdirAll(man, 0o755); err != nil {
		return err
	}
	root := cli.Commands()
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "netrender", Manual: "netrender manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(dir, "netrender.bash"), true),
		root.GenZshCompletionFile(filepath.Join(dir, "netrender.zsh")),
		root.GenFishCompletionFile(filepath.Join(dir, "netrender.fish"), true),
	)
}
