package activate

import (
	"context"
	"errors"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// networkScripts drives Red Hat's ifup and ifdown.
type networkScripts struct{ run Runner }

// configName returns what the scripts take: the end of the ifcfg file's name.
func configName(l Link) string {
	if l.File == "" {
		return l.Name
	}
	return strings.TrimPrefix(path.Base(l.File), "ifcfg-")
}

// Down takes a link for one of the scripts' own if ifdown accepts it, since
// they keep no state.
func (s networkScripts) Down(ctx context.Context, links []Link) ([]Link, error) {
	var was []Link
	for _, l := range slices.Backward(withoutLoopback(links)) {
		if _, err := s.run(ctx, "ifdown", configName(l)); err == nil || l.File != "" {
			was = append(was, l)
		}
	}
	slices.Reverse(was)
	return was, ctx.Err()
}

func (networkScripts) Load(context.Context, []Link) error { return nil }

func (s networkScripts) Up(ctx context.Context, links []Link) error {
	bonds := map[string]bool{}
	for _, l := range links {
		bonds[l.Name] = l.Bond
	}
	return eachUp(ctx, links, func(l Link) error {
		if bonds[l.Master] {
			// The bond's ifup sets its options and then starts its ports. The kernel
			// refuses a new mode once a port has joined.
			return nil
		}
		_, err := s.run(ctx, "ifup", configName(l))
		return err
	})
}

func withoutLoopback(links []Link) []Link {
	return slices.DeleteFunc(slices.Clone(links), func(l Link) bool { return l.Name == loopback })
}

// wicked drives SUSE's wicked, which orders the links itself.
type wicked struct{ run Runner }

func (w wicked) Down(ctx context.Context, links []Link) ([]Link, error) {
	if links = withoutLoopback(links); len(links) == 0 {
		return nil, nil
	}
	_, err := w.run(ctx, append([]string{"wicked", "ifdown"}, names(links)...)...)
	return links, err
}

// Load has netconfig make resolv.conf from the static servers in its config file.
func (w wicked) Load(ctx context.Context, _ []Link) error {
	// It fails if someone has edited resolv.conf, and the comparison then says what is missing.
	_, _ = w.run(ctx, "netconfig", "update")
	return ctx.Err()
}

func (w wicked) Up(ctx context.Context, links []Link) error {
	if len(links) == 0 {
		return nil
	}
	_, err := w.run(ctx, append([]string{"wicked", "ifup"}, names(links)...)...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && exit.ExitCode() != wickedUsage {
		// wicked also fails for a link that is still being set up, and goes on with it.
		return nil
	}
	return err
}

// wickedUsage is LSB's status for bad arguments.
const wickedUsage = 2
