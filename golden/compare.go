package golden

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"netrender/internal/meaning"
	"netrender/internal/textdiff"
)

// resultName stands in a diff for whether the case was rendered or refused.
const resultName = "(result)"

func check(c *testCase, in *input, got record) []Result {
	results := make([]Result, len(got))
	for i, o := range got {
		r := Result{Case: c.name, Distro: o.distro, Status: Fail, Reason: "this distro is not recorded; an update adds it"}
		if want, recorded := c.record.find(o.distro); recorded {
			if want.maker != o.maker {
				want, o = in.named(want), in.named(o)
			}
			r.Reason, r.Detail = compare(want, o)
		}
		if r.Reason == "" {
			r.Status = Pass
		}
		results[i] = r
	}
	return results
}

// compare says how got differs from want. The reason is empty if it does not.
func compare(want, got outcome) (reason, detail string) {
	view, reason := outcome.bytes, "the result differs from the record"
	if want.maker != ownName || got.maker != ownName {
		view, reason = outcome.settings, fmt.Sprintf("the settings from %s differ from those recorded by %s", got.maker, want.maker)
	}
	before, after := view(want), view(got)
	if want.refused() != got.refused() && before[resultName] != "" {
		// Every setting of the other side would only bury the reason.
		before, after = map[string]string{resultName: before[resultName]}, map[string]string{resultName: after[resultName]}
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		detail += textdiff.Unified("recorded/"+name, "now/"+name, before[name], after[name])
	}
	if detail == "" {
		return "", ""
	}
	if want.refused() != got.refused() {
		// The settings show only that one side failed, and this shows why.
		reason += ": " + slices.Concat(errorsOf(want), errorsOf(got))[0]
	}
	return reason, detail
}

func errorsOf(o outcome) []string {
	if o.refused() {
		return o.messages
	}
	return nil
}

// bytes returns the texts to compare, by name, when netrender made both sides.
func (o outcome) bytes() map[string]string {
	texts := map[string]string{"(messages)": joinLines(o.messages), "(back end)": o.backend + "\n"}
	for _, f := range o.files {
		texts[f.Path] = fmt.Sprintf("(mode %04o)\n%s", f.Mode, f.Data)
	}
	return texts
}

// settings returns the texts to compare between implementations. Their messages
// have nothing in common, so all that counts of those is whether they refused.
func (o outcome) settings() map[string]string {
	if o.refused() {
		return map[string]string{resultName: "refused\n"}
	}
	lines := map[string][]string{}
	for _, f := range o.files {
		if found := meaning.Of(f.Path, string(f.Data)); len(found) > 0 {
			home := meaning.Home(f.Path)
			lines[home] = append(append(lines[home], fmt.Sprintf("(mode %04o)", f.Mode)), found...)
		}
	}
	texts := map[string]string{resultName: "rendered\n"}
	for name, found := range lines {
		slices.Sort(found)
		texts[name] = joinLines(slices.Compact(found))
	}
	return texts
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
