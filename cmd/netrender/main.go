// Netrender turns a cloud's network description into the files that a Linux
// network back end reads. Run "netrender --help" for its commands.
package main

import (
	"os"

	"netrender/internal/cli"
)

func main() { os.Exit(cli.Main()) }
