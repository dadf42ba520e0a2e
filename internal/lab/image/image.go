// Package image builds the lab's guest, a Debian system with every back end
// installed and none enabled, and keeps it in the user's cache.
//
// The guest is made in steps, each a script in recipe/. A step's result is
// cached under a hash of its script and inputs, so a change to one step repeats
// only that step and those after it.
package image

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

//go:embed recipe
var recipe embed.FS

// An Image is a built guest. Its files are shared and must not be changed.
type Image struct {
	Kernel, Initrd string
	// Disk is a raw ext4 file system.
	Disk string
	// Key changes whenever the recipe does.
	Key string

	dir string
}

// Options say how to build.
type Options struct {
	// Mirror is the URL of a Debian mirror. The default is the one that the
	// host's apt uses.
	Mirror string
}

// Build returns the guest, making whatever part of it the cache lacks.
func (c *Cache) Build(ctx context.Context, opts Options) (*Image, error) {
	baseKey, ifcfgKey := recipeKey("recipe/base.sh"), recipeKey("recipe/ifcfg.sh")
	key := Hash(baseKey, ifcfgKey, recipeKey("recipe/disk.sh"), recipeKey("recipe/init"), recipeKey("recipe/root"))
	dir, err := c.Entry(ctx, "disk-"+key, func(dir string) error {
		if err := Require("mke2fs", "cpio", "fakeroot", "tar"); err != nil {
			return err
		}
		var base, ifcfg string
		var baseErr, ifcfgErr error
		var both sync.WaitGroup
		both.Go(func() { base, baseErr = c.bootstrap(ctx, "base", baseKey, "Debian system", opts) })
		both.Go(func() { ifcfg, ifcfgErr = c.bootstrap(ctx, "ifcfg", ifcfgKey, "NetworkManager with ifcfg-rh", opts) })
		both.Wait()
		if baseErr != nil {
			return baseErr
		}
		if ifcfgErr != nil {
			return ifcfgErr
		}
		return c.script(ctx, "disk", dir, "fakeroot", "sh", "recipe/disk.sh",
			filepath.Join(base, "root.tar"), filepath.Join(ifcfg, "ifcfg.tar"))
	})
	if err != nil {
		return nil, err
	}
	return &Image{
		Kernel: filepath.Join(dir, "kernel"), Initrd: filepath.Join(dir, "initrd"), Disk: filepath.Join(dir, "disk.raw"),
		Key: key, dir: dir,
	}, nil
}

// Versions returns the version of each Debian package in the guest.
func (i *Image) Versions() (map[string]string, error) {
	data, err := os.ReadFile(filepath.Join(i.dir, "versions"))
	if err != nil {
		return nil, err
	}
	versions := map[string]string{}
	for line := range strings.Lines(string(data)) {
		if name, version, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			versions[name] = version
		}
	}
	return versions, nil
}

// bootstrap runs one of the steps that fetch from Debian.
func (c *Cache) bootstrap(ctx context.Context, name, key, title string, opts Options) (string, error) {
	return c.Entry(ctx, name+"-"+key, func(dir string) error {
		if err := Require("mmdebstrap"); err != nil {
			return err
		}
		mirror, err := opts.mirror(ctx)
		if err != nil {
			return err
		}
		return c.script(ctx, title, dir, "sh", "recipe/"+name+".sh", mirror)
	})
}

func (o Options) mirror(ctx context.Context) (string, error) {
	if o.Mirror != "" {
		return o.Mirror, nil
	}
	out, _ := exec.CommandContext(ctx, "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").Output()
	if mirrors := strings.Fields(string(out)); len(mirrors) > 0 {
		return mirrors[0], nil
	}
	return "", errors.New(`this host's apt knows no Debian mirror: run "apt-get update", or name one with "netrender lab build --mirror URL"`)
}

// script runs a command in dir, beside a copy of the recipe.
func (c *Cache) script(ctx context.Context, title, dir string, argv ...string) error {
	copied := filepath.Join(dir, "recipe")
	sub, err := fs.Sub(recipe, "recipe")
	if err != nil {
		return err
	}
	if err := os.CopyFS(copied, sub); err != nil {
		return err
	}
	log := &progress{cache: c, title: title}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = append(os.Environ(), "PATH="+searchPath())
	interruptGroup(cmd)
	c.Logf("%s: building", title)
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("building the guest's %s: %w\n%s", title, err, strings.Join(log.last, "\n"))
	}
	c.Logf("%s: done", title)
	return os.RemoveAll(copied)
}

// recipeKey hashes a file or folder of the recipe.
func recipeKey(root string) string {
	var parts []string
	// The files are compiled in, so reading them cannot fail.
	_ = fs.WalkDir(recipe, root, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := recipe.ReadFile(path)
		parts = append(parts, path, string(data))
		return nil
	})
	return Hash(parts...)
}

// Hash returns a short name for a list of texts, for use in a cache entry's name.
func Hash(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:", len(part))
		_, _ = io.WriteString(sum, part)
	}
	return hex.EncodeToString(sum.Sum(nil))[:16]
}
