package eni

import (
	"slices"
	"strconv"

	"netrender/internal/parse/read"
	"netrender/model"
)

// readRuleArgs reads the arguments of "ip rule", and reports whether the model
// has all of them. Names of tables are defined in a file of the machine.
func (c *call) readRuleArgs(words []string) bool {
	for pair := range slices.Chunk(words, 2) {
		if len(pair) < 2 {
			return false
		}
		name, value := ruleArgName(pair[0]), pair[1]
		switch {
		case name == "" || c.args[name] != "":
			return false
		case name == "from" || name == "to":
			if value != "all" && !isAddress(value) {
				return false
			}
		case name == "table" && value == "main":
			value = "254"
		default:
			number, err := strconv.ParseUint(value, 0, 32)
			if err != nil {
				return false
			}
			value = strconv.FormatUint(number, 10)
		}
		if value != "all" {
			c.args[name] = value
		}
	}
	return true
}

func ruleArgName(word string) string {
	switch word {
	case "from", "to", "fwmark":
		return word
	case "table", "lookup":
		return "table"
	case "priority", "prio", "preference", "pref":
		return "priority"
	}
	return ""
}

func (p *parser) addRule(link *model.Link, f read.Field, c call) {
	if c.args["from"] == "" && c.args["to"] == "" {
		if c.args["from"] = "0.0.0.0/0"; c.is6 {
			c.args["from"] = "::/0"
		}
	}
	errors := p.Errors()
	arg := func(name string) read.Field { return f.WithText(c.args[name]) }
	rule := model.Rule{
		Pos:      f.Pos(),
		From:     arg("from").NetworkOrHost(),
		To:       arg("to").NetworkOrHost(),
		Table:    arg("table").NonZero(),
		Priority: arg("priority").Uint32(),
		Mark:     arg("fwmark").Uint32(),
	}
	if p.Errors() == errors {
		link.Rules = append(link.Rules, rule)
	}
}
