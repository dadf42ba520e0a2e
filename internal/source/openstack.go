package source

import (
	"slices"
	"strings"

	"netrender/internal/cloudcfg"
)

// WellKnownURLs returns the addresses of OpenStack's metadata service. The IPv6
// one is link-local, so it is left out if nic is "".
func WellKnownURLs(nic string) []string {
	const ipv4 = "http://169.254.169.254"
	if nic == "" {
		return []string{ipv4}
	}
	return []string{"http://[fe80::a9fe:a9fe%25" + nic + "]", ipv4}
}

// openStackEvidence says why this machine should ask an OpenStack metadata
// service, or "" if it should not. cloud-init also asks on every CPU but x86,
// where DMI may be missing; that would send requests to an unknown network.
func (m *Machine) openStackEvidence() string {
	const nova = "OpenStack Nova"
	names := []string{nova, "OpenStack Compute", "HUAWEICLOUD", "OpenTelekomCloud", "Samsung Cloud Platform", "SAP CCloud VM"}
	for _, key := range []string{"system-product-name", "chassis-asset-tag"} {
		if value := m.DMI(key); slices.Contains(names, value) {
			return `DMI says "` + value + `"`
		}
	}
	switch {
	case cloudcfg.InitEnv(m.Root, "product_name") == nova:
		return `PID 1 has product_name="` + nova + `"`
	case strings.EqualFold(m.forcedDatasource(), OpenStack.Title()):
		return "ds= names it"
	case slices.Equal(m.Config.Datasources.Value, []string{OpenStack.Title()}):
		return "it is alone in datasource_list"
	case len(m.Config.OpenStack.MetadataURLs.Value) > 0:
		return "metadata_urls is set"
	}
	return ""
}

func (m *Machine) openStack() finding {
	evidence, c := m.openStackEvidence(), m.Config.OpenStack
	switch {
	case evidence != "":
	case m.Root.IsDir("/sys/class"):
		return found(OpenStack, Empty, "DMI does not name it, and metadata_urls is not set")
	default:
		return found(OpenStack, Empty, "its metadata service is asked if the image boots there")
	}
	policy := DefaultPolicy()
	if c.Timeout.Value > 0 {
		policy.Timeout = c.Timeout.Value
	}
	policy.Retries, policy.RetryDelay, policy.MaxWait = c.Retries.Or(policy.Retries), c.RetryDelay.Or(policy.RetryDelay), c.MaxWait.Value
	remote := &Remote{Kind: OpenStack, URLs: c.MetadataURLs.Value, Policy: policy}
	if len(remote.URLs) == 0 {
		nic := ""
		if nics := m.FallbackNICs(); len(nics) > 0 {
			nic = nics[0].Name
		}
		remote.URLs, remote.WellKnown = WellKnownURLs(nic), true
	}
	f := found(OpenStack, Pending, remote.String()+" ("+evidence+")")
	f.claims, f.remote = true, remote
	if !c.ApplyNetworkConfig.Or(true) {
		remote.ignoredBecause = "apply_network_config is false in " + c.ApplyNetworkConfig.File()
		f.Outcome, f.Detail = Empty, remote.ignoredBecause
	}
	return f
}
