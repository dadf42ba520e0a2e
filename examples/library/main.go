// This program prints the paths that a config renders to on a distro.
package main

import (
	"fmt"
	"log"
	"os"

	"netrender"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: library CONFIG DISTRO")
	}
	data, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	cfg, problems := netrender.Parse(os.Args[1], data, netrender.ParseOptions{})
	if err := problems.Err(); err != nil {
		log.Fatal(err)
	}
	target, err := netrender.Probe(netrender.ProbeOptions{Distro: os.Args[2]})
	if err != nil {
		log.Fatal(err)
	}
	result := netrender.Render(cfg, target.Backend, target.Options)
	for _, problem := range append(problems, result.Diagnostics...) {
		log.Println(problem)
	}
	if result.Diagnostics.HasErrors() {
		os.Exit(1)
	}
	for _, file := range result.Files {
		fmt.Fprintln(os.Stdout, file.Path)
	}
}
