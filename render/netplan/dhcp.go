package netplan

import (
	"netrender/diag"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

func (d *device) dynamic() {
	set(d.yaml, "dhcp4", d.DHCP4)
	// netplan's "dhcp6" stands for every kind of IPv6 autoconfiguration.
	dhcp6 := d.Auto6.Or(model.Auto6Off) != model.Auto6Off
	if d.Auto6.Set {
		set(d.yaml, "dhcp6", model.Some(dhcp6))
	}
	if d.NeedsRA() {
		set(d.yaml, "accept-ra", model.Some(d.AcceptRA.Or(true)))
	} else {
		set(d.yaml, "accept-ra", d.AcceptRA)
	}
	if dhcp6 && d.AcceptRA.Is(false) && !d.networkManager {
		plan.LoseOpt(d.plan, d.Link, "dhcp6", d.Auto6,
			"systemd-networkd starts DHCPv6 when a router advertises it, and netplan cannot change that; set accept-ra to true")
	}
	set(d.yaml, "dhcp-identifier", d.DHCPIdentifier)

	v4, v6 := d.DHCP4Overrides, d.DHCP6Overrides
	if d.DHCP4.Is(true) && dhcp6 && !d.networkManager {
		d.shareOverrides(&v4, &v6)
	}
	writeOverrides(d.yaml.Map("dhcp4-overrides"), v4)
	writeOverrides(d.yaml.Map("dhcp6-overrides"), v6)
}

func writeOverrides(y *syntax.YAML, o model.DHCPOverrides) {
	set(y, "use-dns", o.UseDNS)
	set(y, "use-domains", o.UseDomains)
	set(y, "use-hostname", o.UseHostname)
	set(y, "use-mtu", o.UseMTU)
	set(y, "use-ntp", o.UseNTP)
	set(y, "use-routes", o.UseRoutes)
	set(y, "send-hostname", o.SendHostname)
	set(y, "hostname", o.Hostname)
	set(y, "route-metric", o.RouteMetric)
}

// shareOverrides makes both families' overrides the same. With systemd-networkd
// and both families on, netplan refuses the file if they differ.
func (d *device) shareOverrides(v4, v6 *model.DHCPOverrides) {
	d.shareFlag("use-dns", &v4.UseDNS, &v6.UseDNS)
	d.shareFlag("use-hostname", &v4.UseHostname, &v6.UseHostname)
	d.shareFlag("use-mtu", &v4.UseMTU, &v6.UseMTU)
	d.shareFlag("use-ntp", &v4.UseNTP, &v6.UseNTP)
	d.shareFlag("use-routes", &v4.UseRoutes, &v6.UseRoutes)
	d.shareFlag("send-hostname", &v4.SendHostname, &v6.SendHostname)
	share(d, "use-domains", &v4.UseDomains, &v6.UseDomains)
	share(d, "hostname", &v4.Hostname, &v6.Hostname)
	share(d, "route-metric", &v4.RouteMetric, &v6.RouteMetric)
}

const oneValue = "netplan needs one value for DHCPv4 and DHCPv6; give both the same"

// shareFlag is share for a flag whose default is true. One that is off only for
// IPv6 is not spread, since IPv4 would lose its routes or DNS unasked.
func (d *device) shareFlag(key string, v4, v6 *model.Opt[bool]) {
	switch {
	case v4.Or(true) == v6.Or(true):
	case v6.Is(false):
		plan.LoseOpt(d.plan, d.Link, "dhcp6-overrides."+key, *v6, oneValue)
		*v6 = *v4
	default:
		share(d, key, v4, v6)
	}
}

// share gives both families the value that either has. IPv4's wins.
func share[T comparable](d *device, key string, v4, v6 *model.Opt[T]) {
	if v4.Set && v6.Set {
		if v4.Value != v6.Value {
			plan.LoseOpt(d.plan, d.Link, "dhcp6-overrides."+key, *v6, oneValue)
			*v6 = *v4
		}
		return
	}
	if v6.Set {
		v4, v6 = v6, v4
	}
	if v4.Set {
		d.plan.Diagnostics.Add(diag.Notef(v4.Pos, "%s: %s = %v is set for both DHCPv4 and DHCPv6", d.ID, key, v4.Value).Advise(oneValue))
		*v6 = *v4
	}
}
