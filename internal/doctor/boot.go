package doctor

import (
	"cmp"

	"netrender/internal/boot/state"
)

// checkBoot is about "netrender boot", which like cloud-init writes files only
// for an instance that it has not seen.
func (e *exam) checkBoot() {
	if !e.cloudInit.BootEnabled {
		return
	}
	e.fact("netrender boot writes the files for a new instance; for its last run, see: %s", e.command("status"))
	s, err := state.Load(e.root)
	if err != nil {
		e.unreadable(state.Path, err)
		return
	}
	if s.LastBoot != nil && s.LastBoot.Error != "" {
		e.find(Warning, "boot-error", state.Path, "netrender boot will try again, after: %s", excerpt(s.LastBoot.Error)).
			advise("for the whole story, run: %s", e.command("status"))
	}
	switch {
	case s.Instance == nil:
	case e.sourceID() != "" && e.sourceID() == s.Instance.ID:
		e.fact("%s has the disk's instance ID, so netrender boot will leave the files alone", e.Source.Name)
	case e.sourceID() != "":
		e.fact("%s has another instance ID than the disk, so netrender boot will write the files again", e.Source.Name)
	case e.Machine == nil:
		e.find(Warning, "instance-id-kept", state.Path, "holds %s, from the machine that this disk last ran on; a machine that is given the same ID keeps the old network files",
			cmp.Or(s.Instance.ID, "an instance")).advise("before an image is sealed, run in it: netrender clean")
	}
}
