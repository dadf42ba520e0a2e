package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"netrender/internal/lab/image"
	"netrender/render"
)

// A backend is what net-convert is asked to write.
type backend struct {
	title, distro string
	kind          render.Backend
}

var (
	toNetplan  = backend{"netplan", "ubuntu", render.Netplan}
	toNetworkd = backend{"networkd", "photon", render.Networkd}
	backends   = []backend{
		{"sysconfig, Red Hat", "rhel", render.Sysconfig},
		{"sysconfig, SUSE", "sles", render.Sysconfig},
		{"network-manager", "fedora", render.NetworkManager},
		toNetplan,
		toNetworkd,
		{"eni", "debian", render.ENI},
	}
)

// The places of every run, under the bench's root. netplan reads and writes in
// one tree, so the input is where netplan looks for it.
const (
	jobDir    = "job"
	inputFile = jobDir + "/etc/netplan/input.yaml"
	outputDir = jobDir + "/run"
)

// A program is netrender or one of its peers.
type program struct {
	name, version string
	// missing says why the program cannot be measured here.
	missing error
	// command returns what converts root's inputFile into its outputDir.
	command func(root string, to backend) command
}

func netConvert(argv ...string) func(string, backend) command {
	return func(root string, to backend) command {
		return command{Argv: slices.Concat(argv, []string{
			"-p", filepath.Join(root, inputFile), "-k", "yaml", "-d", filepath.Join(root, outputDir), "-D", to.distro, "-O", string(to.kind),
		})}
	}
}

// buildNetrender builds with the flags of a release.
func buildNetrender(ctx context.Context, dir string) (*program, error) {
	binary := filepath.Join(dir, "netrender")
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", binary, "netrender/cmd/netrender")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building netrender: %w\n%s", err, out)
	}
	info, err := os.Stat(binary)
	if err != nil {
		return nil, err
	}
	version := fmt.Sprintf("static, %s, built with %s", mebibytes(info.Size()), runtime.Version())
	return &program{name: "netrender", version: version, command: netConvert(binary, "net-convert")}, nil
}

func findCloudInit(ctx context.Context, argv []string) *program {
	p := &program{name: "cloud-init", version: "unknown version"}
	if len(argv) == 0 {
		p.missing = errors.New("no command was given")
		return p
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		p.missing = err
		return p
	}
	// It answers with its own path and then the version.
	out, err := exec.CommandContext(ctx, path, "--version").Output()
	if words := strings.Fields(string(out)); err == nil && len(words) > 1 {
		p.version = words[len(words)-1]
	}
	p.command = netConvert(append([]string{path}, argv[1:]...)...)
	return p
}

// unpackNetplan unpacks the lab's Debian system into root. The generator calls
// systemctl and udevadm, which in a chroot cannot reach the host's daemons.
func unpackNetplan(ctx context.Context, root string) *program {
	p := &program{name: "netplan", missing: unpackLab(ctx, root)}
	p.version = valueIn(filepath.Join(root, "opt/lab/versions"), "netplan-generator\t")
	p.command = func(root string, _ backend) command {
		return command{Argv: []string{"/usr/libexec/netplan/generate", "--root-dir", "/" + jobDir}, Chroot: root}
	}
	return p
}

func unpackLab(ctx context.Context, root string) error {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		return errors.New("its chroot needs root on Linux")
	}
	cache, err := image.OpenCache(nil)
	if err != nil {
		return err
	}
	archive, err := cache.RootArchive()
	if err != nil {
		return err
	}
	// The folder keeps its mode, which hides the system's setuid programs.
	tar := exec.CommandContext(ctx, "tar", "-xf", archive, "-C", root, "--no-overwrite-dir", "--exclude=./dev/*")
	if out, err := tar.CombinedOutput(); err != nil {
		return fmt.Errorf("unpacking the lab's root: %w: %s", err, lastLine(string(out)))
	}
	// GLib opens /dev/null for each child, and a tmpfs may not allow devices.
	return os.WriteFile(filepath.Join(root, "dev/null"), nil, 0o644)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}
