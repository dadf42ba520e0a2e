package cloudcfg

import (
	"math"
	"strconv"
	"strings"
	"time"

	"netrender/diag"
	"netrender/internal/yamlnode"
)

// isRead reports whether readSettings looks at a top-level key.
func isRead(key string) bool {
	switch key {
	case "network", "system_info", "datasource", "datasource_list", "updates", "conf_d",
		"manual_cache_clean", "disable_network_activation", "disable_fallback_netcfg":
		return true
	}
	return false
}

func (c *Config) readSettings(tree *yamlnode.Node) {
	if e, ok := tree.Entry("network"); ok {
		c.Network = Setting[*yamlnode.Node]{e.Value, true, e.Pos}
	}
	r := reader{tree, &c.Diagnostics}
	c.Distro = r.text("system_info.distro")
	c.Renderers = r.list("system_info.network.renderers")
	c.CloudDir = r.text("system_info.paths.cloud_dir")
	c.Datasources = r.list("datasource_list")
	c.UpdateWhen = r.list("updates.network.when")
	c.ManualCacheClean = r.boolean("manual_cache_clean")
	c.DisableActivation = r.boolean("disable_network_activation")
	c.DisableFallback = r.boolean("disable_fallback_netcfg")

	noCloud := tree.Get("datasource", "NoCloud")
	c.NoCloud = NoCloud{
		SeedFrom:      r.text("datasource.NoCloud.seedfrom"),
		Label:         r.text("datasource.NoCloud.fs_label"),
		MetaData:      noCloud.Get("meta-data"),
		UserData:      noCloud.Get("user-data"),
		NetworkConfig: noCloud.Get("network-config"),
	}
	if label := noCloud.Get("fs_label"); label.Is(yamlnode.Null) {
		c.NoCloud.Label = Setting[string]{Set: true, Pos: label.Pos}
	}
	c.ConfigDrive.Mode = r.text("datasource.ConfigDrive.dsmode")
	c.OpenStack = OpenStack{
		MetadataURLs:       r.list("datasource.OpenStack.metadata_urls"),
		Retries:            r.count("datasource.OpenStack.retries"),
		ApplyNetworkConfig: r.boolean("datasource.OpenStack.apply_network_config"),
		Timeout:            r.seconds("datasource.OpenStack.timeout"),
		RetryDelay:         r.seconds("datasource.OpenStack.sec_between_retries"),
		MaxWait:            r.seconds("datasource.OpenStack.max_wait"),
	}
}

// A reader takes typed values from a tree, by dotted key.
type reader struct {
	tree     *yamlnode.Node
	warnings *diag.List
}

func read[T any](r reader, key, want string, convert func(*yamlnode.Node) (T, bool)) Setting[T] {
	n := r.tree.Get(strings.Split(key, ".")...)
	if n.IsNull() {
		return Setting[T]{}
	}
	value, ok := convert(n)
	if !ok {
		r.warnings.Add(diag.Warnf(n.Pos, "%s is ignored: it must be %s", key, want))
		return Setting[T]{}
	}
	return Setting[T]{value, true, n.Pos}
}

func (r reader) text(key string) Setting[string] {
	return read(r, key, "a single value", func(n *yamlnode.Node) (string, bool) { return n.Text, n.Is(yamlnode.Scalar) })
}

func (r reader) list(key string) Setting[[]string] {
	return read(r, key, "a list of single values", func(n *yamlnode.Node) ([]string, bool) {
		if n.Is(yamlnode.Scalar) {
			return []string{n.Text}, true
		}
		values := make([]string, len(n.Items))
		for i, item := range n.Items {
			if !item.Is(yamlnode.Scalar) {
				return nil, false
			}
			values[i] = item.Text
		}
		return values, n.Is(yamlnode.List)
	})
}

func (r reader) boolean(key string) Setting[bool] {
	return read(r, key, "true or false", func(n *yamlnode.Node) (value, ok bool) {
		switch strings.ToLower(n.Text) {
		case "true", "yes", "on", "1":
			return true, true
		case "false", "no", "off", "0":
			return false, true
		}
		return false, false
	})
}

func (r reader) count(key string) Setting[int] {
	return read(r, key, "a whole number, 0 or more", func(n *yamlnode.Node) (int, bool) {
		value, err := strconv.Atoi(n.Text)
		return value, err == nil && value >= 0
	})
}

func (r reader) seconds(key string) Setting[time.Duration] {
	return read(r, key, "a number of seconds", func(n *yamlnode.Node) (time.Duration, bool) {
		value, err := strconv.ParseFloat(n.Text, 64)
		return time.Duration(value * float64(time.Second)), err == nil && math.Abs(value) <= math.MaxInt32
	})
}
