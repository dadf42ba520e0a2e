package eni

import (
	"slices"
	"strings"

	"netrender/internal/parse/read"
	"netrender/model"
)

// A command is an option such as "post-up" with its shell command. The format
// has no option for a route, so routes are written as commands.
type command struct {
	hook, line read.Span
}

// maxCommandWords is more than any command that can be understood has.
const maxCommandWords = 32

// command reads a call of ip(8) or route(8) that adds a route, a rule or an
// address to the link. Any other command is reported lost, and none is ever run.
func (p *parser) command(link *model.Link, st *stanza, c command) {
	f := p.Scalar(c.hook.Text, c.hook.Pos, c.line.Text, c.line.Pos)
	text := strings.TrimSuffix(withoutComment(c.line).Text, "|| true")
	text = strings.TrimSuffix(strings.TrimSpace(text), " 2>/dev/null")
	var words []string
	if len(text) < 16*maxCommandWords {
		words = strings.Fields(text)
	}
	call, ok := parseCall(words)
	device := strings.Trim(call.args["dev"], `"`)
	switch {
	case !ok || !slices.Contains([]string{"", link.ID, st.name.Text, "$IFACE", "${IFACE}"}, device):
	case strings.HasSuffix(c.hook.Text, "down") && call.removes:
		// Every back end removes what it added when the link goes down.
		return
	case strings.HasSuffix(c.hook.Text, "down") || call.removes:
	case call.object == "route":
		p.addRoute(link, f, call)
		return
	case call.object == "rule":
		p.addRule(link, f, call)
		return
	default:
		if prefix := f.WithText(call.target).AddressOrHost(); prefix.Set {
			link.Addresses = append(link.Addresses, model.Address{Prefix: prefix.Value, Pos: prefix.Pos, Label: f.WithText(call.args["label"]).Text()})
		}
		return
	}
	f.Lost("only commands that add a route, a rule or an address to this link can be converted")
}

// A call is a command that adds or removes a route, a rule or an address.
type call struct {
	// object is "route", "rule" or "address". A rule has no target.
	object, target string
	removes, is6   bool
	// args holds the arguments under the names that ip(8) has for them.
	args map[string]string
}

func parseCall(words []string) (call, bool) {
	c := call{object: "route", args: map[string]string{}}
	if len(words) == 0 {
		return c, false
	}
	program := words[0][strings.LastIndexByte(words[0], '/')+1:]
	// Options may stand anywhere, and only the family matters.
	words = slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
		c.is6 = c.is6 || word == "-6" || word == "inet6"
		return slices.Contains([]string{"-4", "-6", "-A", "-f", "-family", "inet", "inet6", "-net", "-host"}, word)
	})
	switch {
	case program == "route":
	case program != "ip" || len(words) == 0:
		return c, false
	case abbreviates(words[0], "address"):
		c.object, words = "address", words[1:]
	case abbreviates(words[0], "route"):
		words = words[1:]
	case abbreviates(words[0], "rule"):
		c.object, words = "rule", words[1:]
	default:
		return c, false
	}
	if len(words) < 2 || !slices.Contains([]string{"add", "replace", "append", "del", "delete"}, words[0]) {
		return c, false
	}
	c.removes = strings.HasPrefix(words[0], "del")
	if c.object == "rule" {
		return c, c.readRuleArgs(words[1:])
	}
	c.target = words[1]
	return c, (c.target == "default" || isAddress(c.target)) && c.readArgs(words[2:], program == "route")
}

// abbreviates reports whether word is the start of full, as ip(8) allows.
func abbreviates(word, full string) bool { return strings.HasPrefix(full, word) }

// isAddress tells an address, even a mistyped one, from a shell expression.
func isAddress(word string) bool {
	return strings.ContainsAny(word, ".:") && strings.Trim(word, "0123456789abcdefABCDEF.:/") == ""
}

func (c *call) readArgs(words []string, netTools bool) bool {
	known := []string{"dev", "via", "netmask", "metric", "mtu", "table", "src", "scope"}
	if c.object == "address" {
		known = []string{"dev", "label"}
	}
	for ; len(words) > 0; words = words[1:] {
		name := words[0]
		if name == "gw" {
			name = "via"
		}
		switch {
		case name == "onlink":
			c.args[name] = "true"
		case len(words) == 1 && netTools:
			c.args["dev"] = name
		case len(words) == 1 || !slices.Contains(known, name):
			return false
		case name != "dev" && strings.ContainsAny(words[1], "$`;&|\"'()<>"):
			return false
		case name == "table" && strings.Trim(words[1], "0123456789") != "":
			// A table's name is defined in a file of the machine.
			return false
		default:
			c.args[name], words = words[1], words[1:]
		}
	}
	return true
}

func (p *parser) addRoute(link *model.Link, f read.Field, c call) {
	errors := p.Errors()
	arg := func(name string) read.Field { return f.WithText(c.args[name]) }
	route := model.Route{
		Pos:    f.Pos(),
		Via:    arg("via").NextHop(),
		Metric: arg("metric").Uint32(),
		MTU:    arg("mtu").NonZero(),
		Table:  arg("table").NonZero(),
		Source: arg("src").Addr(),
		Scope:  read.Enum[model.Scope](arg("scope")),
		OnLink: arg("onlink").Bool(),
	}
	target := c.target
	if target == "default" {
		if target = "0.0.0.0"; c.is6 || route.Via.Value.Is6() {
			target = "::"
		}
	}
	if route.To = f.WithText(target).NetworkOrHost(arg("netmask")).Value; p.Errors() == errors && route.To.IsValid() {
		link.Routes = append(link.Routes, route)
	}
}
