package doctor

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/install"
	"netrender/internal/source"
)

func (e *exam) cloudInitConfigures() bool {
	return e.cloudInit.Runs() && e.networkOff() == ""
}

// networkOff names what turns off cloud-init's networking, which may be a seed.
func (e *exam) networkOff() string {
	if e.found.Winner.Outcome == source.Disabled {
		return e.found.Winner.Detail
	}
	return e.cloudInit.NetworkOff
}

// writerAtBoot returns who writes network files at boot, or why cloud-init does not.
func (e *exam) writerAtBoot() (writer, whyNot string) {
	switch c := e.cloudInit; {
	case !c.Installed:
		whyNot = "cloud-init is not installed"
	case c.Off != "":
		whyNot = "cloud-init is disabled by " + c.Off
	case e.networkOff() != "":
		whyNot = "cloud-init's networking is disabled by " + e.networkOff()
	default:
		writer = "cloud-init"
	}
	if e.cloudInit.BootEnabled {
		writer = "netrender boot"
	}
	return writer, whyNot
}

// rewriteReason says why cloud-init is sure to write the network files at the
// next boot. It is "" if that takes a new instance ID, or cannot happen.
func (e *exam) rewriteReason() string {
	config, id := e.cloudInit, e.recorded.instanceID
	everyBoot := func(event string) bool { return event == "boot" || event == "boot-legacy" }
	// These datasources have that event by default, in cloud-init 26.2.
	byDefault := []string{"DataSourceAzure", "DataSourceGCE", "DataSourceHetzner", "DataSourceRbxCloud", "DataSourceScaleway", "DataSourceSmartOS"}
	switch datasource := strings.TrimSuffix(e.recorded.datasource(), "Local"); {
	case !e.cloudInitConfigures():
		return ""
	case id.text == "" && id.err == nil:
		return "it has no instance ID on record"
	case slices.ContainsFunc(config.UpdateWhen.Value, everyBoot):
		return "updates.network.when in " + config.UpdateWhen.File() + " asks for that at every boot"
	case !config.UpdateWhen.Set && slices.Contains(byDefault, datasource):
		return datasource + " does that at every boot"
	case id.text == noDatasourceID:
		return "it does so whenever it finds no datasource, and any that it finds is a new instance"
	case id.text == "" || config.ManualCacheClean.Value:
	case e.sourceID() != "" && e.sourceID() != id.text:
		return e.Source.Name + " has the instance ID " + e.sourceID() + ", and the disk has " + id.text
	case e.sourceID() == "" && e.found.InstanceID != "" && e.found.InstanceID != id.text:
		return "its datasource now has the instance ID " + e.found.InstanceID + ", and the disk has " + id.text
	}
	return ""
}

func (e *exam) sourceID() string {
	if e.Source == nil {
		return ""
	}
	return e.Source.InstanceID
}

func (e *exam) checkNextBoot() {
	for _, file := range e.cloudInit.Unreadable {
		f := e.find(Unknown, "unreadable", "", "cannot be read, and may change any of cloud-init's settings")
		f.File = file
		f.advise("run doctor as root")
	}
	e.checkBoot()
	if _, whyNot := e.writerAtBoot(); whyNot != "" {
		e.fact("%s", whyNot)
		return
	}
	e.checkFound()
	reason := e.rewriteReason()
	switch {
	case reason != "":
		e.fact("cloud-init will write the network files, because %s", reason)
	case e.recorded.instanceID.err == nil:
		e.checkInstanceID()
	}
	if len(e.manifest.Files) == 0 && !e.cloudInit.BootEnabled {
		return
	}
	// Every machine that is made from an image is a new instance.
	level, when := Problem, "at the next boot"
	if reason == "" {
		when = "when it sees a new instance ID"
		if e.Machine != nil {
			level = Warning
		}
	}
	e.find(level, "cloud-init-overwrites", "/etc/cloud/cloud.cfg", "cloud-init will write its own files over netrender's %s", when).
		advise("install with --disable-cloud-init, which adds /%s", install.CloudInitDropIn)
}

// checkFound tells where cloud-init would get its config now.
func (e *exam) checkFound() {
	add := func(level Level, d diag.Diagnostic) {
		f := e.find(level, "datasource", "/etc/cloud", "%s", d.Message).at(d.Pos.Line)
		f.File = cmp.Or(d.Pos.File.Name(), f.File)
		f.advise("%s", cmp.Or(d.Advice, "for the whole story, run: "+e.command("explain")))
	}
	for _, d := range e.found.Diagnostics {
		if d.Severity == diag.Warning && !slices.Contains(e.cloudInit.Unreadable, d.Pos.File.Name()) {
			add(Warning, d)
		}
	}
	failure, failed := errors.AsType[*source.Error](e.foundErr)
	switch winner := e.found.Winner; {
	case failed && failure.Unreachable:
		add(Unknown, failure.Diagnostic)
	case failed:
		add(Problem, failure.Diagnostic)
	case winner.Outcome == source.Pending:
		e.fact("cloud-init would now ask %s, which was not contacted", e.found.Remote)
	case winner.Outcome == source.Used && (e.Machine != nil || winner.Kind != source.Fallback):
		e.fact("cloud-init would now take its config from %s: %s", winner.Kind.Title(), winner.Detail)
	}
}

// checkInstanceID is for a root on which cloud-init writes only for a new instance.
func (e *exam) checkInstanceID() {
	id, manual := e.recorded.instanceID, e.cloudInit.ManualCacheClean
	const clean = "before an image is sealed, run in it: cloud-init clean"
	switch {
	case manual.Value && (e.Machine == nil || (e.sourceID() != "" && e.sourceID() != id.text)):
		e.find(Problem, "instance-id-kept", id.file, "holds %s, and manual_cache_clean in %s makes cloud-init trust that for ever, so no machine gets its own network",
			id.text, manual.File()).advise(clean)
	case manual.Value:
		e.fact("cloud-init will leave the files alone: manual_cache_clean in %s keeps it from looking for a new instance", manual.File())
	case e.sourceID() == id.text:
		e.fact("%s has the disk's instance ID, so cloud-init will leave the files alone, whatever else has changed in it", e.Source.Name)
	case e.Machine == nil:
		e.find(Warning, "instance-id-kept", id.file, "holds %s, from the machine that this disk last ran on; a machine that is given the same ID keeps the old network files", id.text).
			advise(clean)
	default:
		e.fact("cloud-init will leave the files alone unless the instance ID changes")
	}
}
