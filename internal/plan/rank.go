package plan

import (
	"net/netip"

	"netrender/model"
)

// A RouteRank is what the kernel tells routes apart by. Among routes of one
// rank, nothing says which is to be used.
type RouteRank struct {
	To            netip.Prefix
	Table, Metric uint32
}

// RankOf returns the rank of r, with the kernel's defaults filled in.
func RankOf(r model.Route) RouteRank {
	rank := RouteRank{r.To, Table(r.Table), r.Metric.Value}
	if rank.Metric == 0 && r.To.Addr().Is6() {
		rank.Metric = 1024
	}
	return rank
}

// LeaseRank returns the rank of the default route that a DHCPv4 lease brings.
func LeaseRank(metric model.Opt[uint32]) RouteRank {
	return RankOf(model.Route{To: netip.PrefixFrom(netip.IPv4Unspecified(), 0), Metric: metric})
}
