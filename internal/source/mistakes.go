package source

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"path"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/diskimage"
	"netrender/internal/yamlnode"
)

// networkInUserData reports a top-level "network" key in cloud-config user
// data. It goes by lines, since user data is often a template and not yet YAML.
func networkInUserData(user *Document, belongsIn string) diag.List {
	var warnings diag.List
	for _, part := range cloudConfigParts(user) {
		line := 0
		for text := range bytes.Lines(part.Data) {
			line++
			if key, _, ok := bytes.Cut(text, []byte(":")); ok && slices.Contains([]string{"network", `"network"`, "'network'"}, string(key)) {
				pos := diag.Pos{File: diag.NewFile(part.Name, part.Data), Line: line, Column: 1}
				warnings.Add(diag.Warnf(pos, "cloud-init ignores \"network\" in user data, which it reads after the network is up").
					Advise("move it to %s, or to a file in the image's /etc/cloud/cloud.cfg.d", belongsIn))
				break
			}
		}
	}
	return warnings
}

// cloudConfigParts returns the decoded cloud-config in user data, which may be
// a MIME archive. Scripts are left out.
func cloudConfigParts(user *Document) []Document {
	text, err := yamlnode.Decode(user.Data)
	if err != nil {
		return nil
	}
	if isCloudConfig(text) {
		return []Document{{Name: user.Name, Data: text}}
	}
	message, err := mail.ReadMessage(bytes.NewReader(text))
	if err != nil {
		return nil
	}
	_, parameters, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	var parts []Document
	for archive := multipart.NewReader(message.Body, parameters["boundary"]); ; {
		part, err := archive.NextPart()
		if err != nil {
			return parts
		}
		raw, _ := io.ReadAll(part)
		if text, _ := yamlnode.Decode(raw); isCloudConfig(text) || strings.HasPrefix(part.Header.Get("Content-Type"), "text/cloud-config") {
			parts = append(parts, Document{Name: user.Name + " (cloud-config part)", Data: text})
		}
	}
}

func isCloudConfig(text []byte) bool {
	if bytes.HasPrefix(text, []byte("## template:")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("#cloud-config"))
}

// misnamedConfig reports a file that was meant to be a seed's network-config.
func misnamedConfig(f folder) diag.List {
	var warnings diag.List
	for _, name := range f.list(".") {
		base := strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
		if slices.Contains([]string{"network-config", "network_config", "network", "network-data", "network_data"}, base) {
			warnings.Add(diag.Warnf(diag.Pos{}, "cloud-init does not read %s", f.locate(name)).
				Advise("in a NoCloud seed the file must be named network-config, with no extension"))
		}
	}
	return warnings
}

func openStackMistakes(from store, version string, noConfig bool) diag.List {
	var warnings diag.List
	if user, _ := readOptional(from, path.Join(openStackDir, version, "user_data")); user != nil {
		warnings = networkInUserData(user, networkDataFile)
	}
	if noConfig && version != "latest" {
		if unread, _ := readOptional(from, path.Join(openStackDir, "latest", networkDataFile)); unread != nil {
			warnings.Add(diag.Warnf(diag.Pos{}, "cloud-init does not read %s: it prefers version %s, which lacks that file", unread.Name, version).
				Advise("put it in openstack/%s too", version))
		}
	}
	return warnings
}

// hasLabel reports whether cloud-init's search for a label finds a volume. It
// tries lower case and upper case, but no mix of the two.
func hasLabel(v diskimage.Volume, label string) bool {
	return label != "" && (v.Label == strings.ToLower(label) || v.Label == strings.ToUpper(label) || v.BootLabel == label)
}

// wrongLabel reports a drive that holds kind's files but lacks its label.
func wrongLabel(name string, v diskimage.Volume, kind Kind, want string) diag.Diagnostic {
	is := "has no label"
	if v.Label != "" {
		is = `is labelled "` + v.Label + `"`
	}
	effect := "so cloud-init does not look at it"
	if kind == ConfigDrive {
		effect = "so cloud-init's ds-identify does not recognise it"
	}
	d := diag.Warnf(diag.Pos{}, "%s holds a %s seed but %s, %s", name, kind.Title(), is, effect)
	if v.Format == diskimage.FAT {
		return d.Advise("label it %[1]s, as with `fatlabel IMAGE %[1]s`", strings.ToUpper(want))
	}
	return d.Advise("build it again with the label %[1]s, as with `genisoimage -volid %[1]s -joliet -rock`", want)
}

// notASeed explains an image that has no seed on it.
func notASeed(name string, volumes []diskimage.Volume) error {
	const mount = "mount it and give the folder as SOURCE: `guestmount --ro -i -a IMAGE /mnt`, or as root "
	if format := volumes[0].Format; format.Container() {
		return bad("%s is a VM's disk in the %s format, not a config or a seed", name, format).
			advise(mount + "`qemu-nbd -r -c /dev/nbd0 IMAGE` and `mount -o ro /dev/nbd0pN /mnt`; " +
				"if it does hold a seed, `qemu-img convert -O raw IMAGE seed.img` gives one that can be read")
	}
	if slices.ContainsFunc(volumes, func(v diskimage.Volume) bool { return !v.Readable() }) {
		formats := make([]string, len(volumes))
		for i, v := range volumes {
			formats[i] = string(v.Format)
		}
		return bad("%s is a system disk (%s), not a config or a seed", name, strings.Join(formats, ", ")).
			advise(mount + "`losetup -rfP --show IMAGE` and `mount -o ro` its root file system")
	}
	return bad("%s is neither a NoCloud seed nor a config drive: it has no meta-data and no openstack folder", name).
		advise("those must be at the top of the image, not in a folder")
}

// shortNames explains an ISO that was made without long names.
func shortNames(f folder) error {
	if !f.has("meta_dat", "user_dat", "network_", "openstac") {
		return nil
	}
	return bad("%s has only short file names, such as META_DAT, which cloud-init does not recognise", f.name).
		advise("build it again with `-joliet -rock`")
}
