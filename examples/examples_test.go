// Package examples_test runs the recipes, as far as they can be run without the
// image builders that they are for.
package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"netrender/internal/cli"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/target/targettest"
	"netrender/internal/testenv"
)

// TestMain lets the test binary stand in for netrender, through a link of that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "netrender" {
		os.Exit(cli.Main())
	}
	m.Run()
}

// A project is a user's folder, which holds netrender and a network-config and
// is first on the PATH.
type project struct {
	t             *testing.T
	dir, examples string
}

func newProject(t *testing.T) project {
	t.Helper()
	testenv.NeedPrograms(t, "sh")
	examples, err := os.Getwd()
	check(t, err)
	config, err := os.ReadFile("bond-vlan.yaml")
	check(t, err)
	self, err := os.Executable()
	check(t, err)
	dir := roottest.Dir(t, roottest.Files{"network-config": string(config), "netrender": roottest.Link(self)})
	return project{t, dir, examples}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sh runs a script in the project, with the recipes at $EXAMPLES.
func (p project) sh(script string, env ...string) string {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = p.dir
	cmd.Env = append(append(os.Environ(), "PATH="+p.dir+":"+os.Getenv("PATH"), "EXAMPLES="+p.examples), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

const bondFile = "etc/sysconfig/network-scripts/ifcfg-bond0"

func TestRecipesThatWriteIntoAnImage(t *testing.T) {
	// They end in doctor, or use --strict, and both want the files to be root's.
	testenv.NeedRoot(t)
	for name, script := range map[string]string{
		"image":  `"$EXAMPLES/image/bake.sh" network-config "$ROOT"`,
		"packer": `CONFIG=network-config "$EXAMPLES/packer/seal.sh"`,
		"mkosi":  `SRCDIR=$PWD BUILDROOT=$ROOT "$EXAMPLES/mkosi/mkosi.finalize"`,
	} {
		t.Run(name, func(t *testing.T) {
			root := roottest.Dir(t, targettest.Images()["rhel:9"])
			newProject(t).sh(script, "ROOT="+root)
			if got := roottest.Read(t, root)[bondFile]; !strings.Contains(got, "TYPE=Bond") {
				t.Errorf("%s is %q", bondFile, got)
			}
		})
	}
}

func TestVirtCustomizeIsGivenTheFiles(t *testing.T) {
	p := newProject(t)
	roottest.Write(t, p.dir, roottest.Files{"virt-customize": roottest.Mode(0o755, "#!/bin/sh\necho \"$@\"\ncat \"${4%etc:/}"+bondFile+"\"\n")})
	out := p.sh(`"$EXAMPLES/virt-customize/customize.sh" network-config rhel:9 disk.qcow2`)
	for _, want := range []string{"--add disk.qcow2 --copy-in ", "'/" + bondFile + "'", "TYPE=Bond"} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is not in:\n%s", want, out)
		}
	}
}

func TestAnsible(t *testing.T) {
	testenv.NeedPrograms(t, "ansible-playbook")
	p, root := newProject(t), roottest.Dir(t, targettest.Images()["rhel:9"])
	p.sh(`cp network-config localhost.yaml; cp "$EXAMPLES/ansible/network.yml" .`)
	play := func(flags string) string {
		return p.sh(`ansible-playbook -i localhost, -c local -e network_root="$ROOT" network.yml `+flags,
			"ROOT="+root, "LC_ALL=C.UTF-8", "ANSIBLE_HOME="+p.dir, "ANSIBLE_REMOTE_TMP="+p.dir)
	}
	if out := play("--check"); !strings.Contains(out, "+TYPE=Bond") || roottest.Read(t, root)[bondFile] != "" {
		t.Errorf("check mode must show the change and not make it:\n%s", out)
	}
	if out := play("") + play(""); !strings.Contains(out, "changed=2") || !strings.Contains(out, "changed=0") {
		t.Errorf("the first run must change the host, and the second must not:\n%s", out)
	}
}

func TestCIJob(t *testing.T) {
	out := newProject(t).sh(`
		mkdir hosts; cp network-config hosts
		netrender golden hosts --update
		"$EXAMPLES/ci/check.sh" hosts
		sed s/192.0.2.10/192.0.2.11/ network-config >hosts/network-config
		"$EXAMPLES/ci/check.sh" hosts || cat golden.xml`)
	if !strings.Contains(out, `failures="6"`) {
		t.Errorf("the job must fail on each distro:\n%s", out)
	}
}

func TestLibraryFromAnotherModule(t *testing.T) {
	testenv.NeedPrograms(t, "go")
	// Starting from netrender's own requirements needs no network, as "go mod tidy" would.
	out := newProject(t).sh(`
		cp "$EXAMPLES/library/main.go" "$EXAMPLES/../go.mod" "$EXAMPLES/../go.sum" .
		go mod edit -module builder -require netrender@v0.0.0 -replace netrender="$EXAMPLES/.."
		go run . network-config rhel:9`)
	if !strings.Contains(out, bondFile+"\n") {
		t.Errorf("got:\n%s", out)
	}
}
