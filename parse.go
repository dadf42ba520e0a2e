package netrender

import (
	"netrender/diag"
	"netrender/internal/parse"
	"netrender/model"
)

// ParseOptions say what is known about an input beforehand.
type ParseOptions struct {
	// Kind is "yaml", "network_data.json", "eni", "azure-imds" or "vmware-imc",
	// as for cloud-init's net-convert. The default is to tell by the content.
	Kind string
	// NICs name the links that OpenStack identifies only by their MAC.
	NICs []model.NIC
}

// Parse reads a network config: OpenStack's network_data.json, network config
// version 1 or 2, an interfaces file, Azure's instance metadata or VMware's
// customization file. The data may be compressed, in base64 or in UTF-16.
// Messages call the input by name.
//
// It reports every problem, not just the first. The config is never nil; if
// there are errors, it is the part of the input that they do not touch.
func Parse(name string, data []byte, opts ParseOptions) (*model.Config, diag.List) {
	result := parse.Parse(name, data, parse.Options(opts))
	return result.Config, result.Diagnostics
}
