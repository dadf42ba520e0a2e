package peer

import (
	"encoding/json"
	"strconv"

	"netrender/internal/parse"
	"netrender/internal/yamlnode"
)

// kindOf returns the value of -k. Input that has no known format is tried as YAML.
func kindOf(format parse.Format) string {
	switch format {
	case "", "v1", "v2":
		return "yaml"
	}
	return string(format)
}

// inputFor returns the input as it is, unless it is network_data written as
// YAML, as Metal3 does: net-convert reads that kind only as JSON.
func inputFor(format parse.Format, job Job) []byte {
	if kindOf(format) != "network_data.json" || json.Valid(job.Data) {
		return job.Data
	}
	tree, _ := yamlnode.Parse(job.Name, job.Data)
	if tree == nil {
		return job.Data
	}
	return appendJSON(nil, "", tree)
}

// appendJSON writes a tree whose scalars are all text, so it goes by the key to
// tell the numbers.
func appendJSON(out []byte, key string, n *yamlnode.Node) []byte {
	switch n.Kind {
	case yamlnode.Null:
		return append(out, "null"...)
	case yamlnode.List:
		out = append(out, '[')
		for i, item := range n.Items {
			out = appendJSON(comma(out, i), key, item)
		}
		return append(out, ']')
	case yamlnode.Mapping:
		out = append(out, '{')
		for i, entry := range n.Entries {
			out = append(appendString(comma(out, i), entry.Key), ':')
			out = appendJSON(out, entry.Key, entry.Value)
		}
		return append(out, '}')
	}
	switch key {
	case "id", "name", "link", "vlan_link", "bond_links", "network_id", "vif_id":
	default:
		if number, err := strconv.Atoi(n.Text); err == nil {
			return strconv.AppendInt(out, int64(number), 10)
		}
		if n.Text == "true" || n.Text == "false" {
			return append(out, n.Text...)
		}
	}
	return appendString(out, n.Text)
}

func comma(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func appendString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always marshals
	return append(out, quoted...)
}
