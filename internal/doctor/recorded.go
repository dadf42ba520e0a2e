package doctor

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"netrender/internal/parse"
	"netrender/internal/rootfs"
	"netrender/internal/secret"
)

const (
	cloudInitLog  = "/var/log/cloud-init.log"
	dsIdentifyLog = "/run/cloud-init/ds-identify.log"
	// noDatasourceID is the instance ID that DataSourceNone makes up.
	noDatasourceID = "iid-datasource-none"
)

// evidence is a file that cloud-init leaves behind.
type evidence struct {
	file, text string
	// err is nil if the file is merely absent.
	err error
}

// recorded is what cloud-init did, which need not be what it would do now.
type recorded struct {
	instanceID, status, config, log, dsIdentify evidence
}

func readRecorded(root *rootfs.Root, stateDir string) recorded {
	read := func(file string) evidence {
		data, err := root.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return evidence{file, strings.TrimSpace(string(data)), err}
	}
	return recorded{
		instanceID: read(stateDir + "/data/instance-id"),
		status:     read(stateDir + "/data/status.json"),
		config:     read(stateDir + "/instance/network-config.json"),
		log:        read(cloudInitLog),
		dsIdentify: read(dsIdentifyLog),
	}
}

// A status is cloud-init's status.json.
type status struct {
	V1 struct {
		Datasource string `json:"datasource"`
		Local      stage  `json:"init-local"`
		Network    stage  `json:"init"`
	} `json:"v1"`
}

type stage struct {
	Errors []string `json:"errors"`
}

func (r recorded) parseStatus() (s status, err error) {
	if r.status.text != "" {
		err = json.Unmarshal([]byte(r.status.text), &s)
	}
	return s, err
}

// datasource returns the class, such as "DataSourceOpenStackLocal", or "".
func (r recorded) datasource() string {
	s, _ := r.parseStatus()
	name, _, _ := strings.Cut(s.V1.Datasource, " ")
	return name
}

func (e *exam) checkRecorded() {
	r := e.recorded
	for _, item := range []evidence{r.instanceID, r.status, r.config, r.log, r.dsIdentify} {
		if item.err != nil {
			e.unreadable(item.file, item.err)
		}
	}
	if r.instanceID.text != "" {
		e.fact("the instance ID is %s (%s)", r.instanceID.text, r.instanceID.file)
		e.compareInstanceID()
	}
	e.checkStatus()
	e.checkRecordedConfig()
	e.checkLog()
	e.checkDSIdentify()
	if e.cloudInit.Installed && len(e.section.Facts)+len(e.section.Findings) == 0 {
		e.fact("nothing: it has not run, or has been cleaned")
	}
}

// compareInstanceID only states the fact. checkNextBoot says what follows from it.
func (e *exam) compareInstanceID() {
	switch id := e.sourceID(); id {
	case "":
	case e.recorded.instanceID.text:
		e.fact("%s has the same instance ID", e.Source.Name)
	default:
		e.fact("%s has another instance ID: %s", e.Source.Name, id)
	}
}

// pastLevel is for what went wrong in cloud-init, which matters to the network
// only while cloud-init is the one that configures it.
func (e *exam) pastLevel() Level {
	if e.cloudInitConfigures() {
		return Problem
	}
	return Warning
}

func (e *exam) checkStatus() {
	file := e.recorded.status.file
	s, err := e.recorded.parseStatus()
	if err != nil {
		e.unreadable(file, err)
	}
	if name := e.recorded.datasource(); name != "" {
		e.fact("the datasource was %s (%s)", name, file)
	}
	for _, text := range append(s.V1.Local.Errors, s.V1.Network.Errors...) {
		e.find(Warning, "cloud-init-error", file, "cloud-init failed with: %s", excerpt(text)).advise("read %s", e.root.Path(cloudInitLog))
	}
}

// excerpt makes a line of someone else's text fit to show.
func excerpt(text string) string {
	const most = 200
	line, _, _ := strings.Cut(text, "\n")
	if runes := []rune(secret.Mask(line)); len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return secret.Mask(line)
}

func (e *exam) checkRecordedConfig() {
	config := e.recorded.config
	if config.text == "" {
		return
	}
	result := parse.Parse(config.file, []byte(config.text), parse.Options{})
	if result.Diagnostics.HasErrors() {
		e.find(Warning, "recorded-config-invalid", config.file, "the config that cloud-init was given has errors").
			advise("run: netrender validate %s", e.shellPath(config.file))
		return
	}
	var links []string
	for _, l := range result.Config.Links {
		links = append(links, l.Name.Or(l.ID))
	}
	e.fact("the config had %s (%s)", list(links), config.file)

	// cloud-init never removes the file of a NIC that has gone.
	macs := matchedMACs(result.Config)
	for _, f := range e.files {
		for _, c := range f.Claims {
			if len(e.manifest.Files) == 0 && generator(f) == "cloud-init" && c.MAC.IsValid() && !macs[c.MAC] {
				e.find(Warning, "file-stale", f.Path, "was generated for the MAC %s, which the last config did not have", c.MAC).
					at(c.Line).advise("remove it")
			}
		}
	}
}

// lastLine returns the last line that holds one of the phrases, from the phrase
// on, and its number. The number is 0 if there is none.
func lastLine(text string, phrases ...string) (line string, number int) {
	at := -1
	for _, phrase := range phrases {
		at = max(at, strings.LastIndex(text, phrase))
	}
	if at < 0 {
		return "", 0
	}
	line, _, _ = strings.Cut(text[at:], "\n")
	return line, 1 + strings.Count(text[:at], "\n")
}

func (e *exam) checkLog() {
	log := e.recorded.log.text
	// The log runs on from boot to boot.
	_, boot := lastLine(log, "running 'init-local'")
	if line, number := lastLine(log, "Selected renderer "); number > 0 {
		e.fact("%s (%s:%d)", excerpt(line), cloudInitLog, number)
	}
	if line, number := lastLine(log, "Applying network configuration from ", "No network config applied", "network config is disabled by "); number > boot {
		// The whole config follows the colon.
		line, _, _ = strings.Cut(line, ": ")
		e.fact("%s (%s:%d)", excerpt(line), cloudInitLog, number)
	}
	for _, phrase := range []string{"Not all expected physical devices present", "Failed to rename devices", "Unable to render networking"} {
		if line, number := lastLine(log, phrase); number > boot {
			e.find(e.pastLevel(), "cloud-init-error", cloudInitLog, "%s", excerpt(line)).at(number).
				advise("compare the datasource's config with the NICs: %s", e.command("explain"))
		}
	}

	file, message := cloudInitLog, "cloud-init found no datasource and fell back on DataSourceNone, so it had no config but DHCP on one NIC"
	_, number := lastLine(log, "Used fallback datasource", "Loaded datasource DataSourceNone")
	switch {
	case number > boot:
	case e.recorded.datasource() == "DataSourceNone":
		file, number = e.recorded.status.file, 0
	case e.recorded.instanceID.text == noDatasourceID:
		file, number = e.recorded.instanceID.file, 0
	default:
		return
	}
	e.find(e.pastLevel(), "no-datasource", file, "%s", message).at(number).
		advise("check datasource_list, the drive's label or the way to the metadata service: %s", e.command("explain"))
}

func (e *exam) checkDSIdentify() {
	line, number := lastLine(e.recorded.dsIdentify.text, "Found single datasource", "datasources found=", "No ds found")
	switch {
	case number == 0:
	case strings.Contains(line, "Disabled cloud-init"):
		level := Warning
		if len(e.groups()) == 0 {
			level = Problem
		}
		e.find(level, "no-datasource", dsIdentifyLog, "ds-identify found no datasource, and turned cloud-init off for this boot").at(number).
			advise("check the drive's label (cidata or config-2) and the platform's DMI strings: %s", e.command("explain"))
	default:
		_, names, listed := strings.Cut(line, ": ")
		if !listed {
			names = "no datasource"
		}
		e.fact("ds-identify found %s (%s:%d)", excerpt(names), dsIdentifyLog, number)
	}
}
