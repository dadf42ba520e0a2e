package explain

import (
	"fmt"
	"slices"
	"strings"

	"netrender"
	"netrender/diag"
	"netrender/internal/source"
)

// Text returns the report for a person, less its errors, which the caller
// prints. Long lists are cut short unless all is set.
func (r *Report) Text(style Style, all bool) string {
	p := &page{Style: style, all: all}
	sections := []func(*Report){p.source}
	if r.document != "" {
		sections = append(sections, p.links)
	}
	if r.Source.Outcome != source.Failed {
		sections = append(sections, p.target)
	}
	sections = append(sections, p.outcome)
	for _, section := range sections {
		if p.text.Len() > 0 {
			p.text.WriteByte('\n')
		}
		section(r)
	}
	text := strings.TrimRight(p.text.String(), "\n") + "\n"
	if p.cut {
		text += "\n" + p.Dim("Long lists were cut short; --all shows them whole.") + "\n"
	}
	return text
}

func (p *page) source(r *Report) {
	s := r.Source
	p.heading = "Source"
	switch s.Outcome {
	case source.Used:
		where := s.Detail
		if s.Format != "" && !strings.HasSuffix(where, string(s.Format)) {
			where += " (" + string(s.Format) + ")"
		}
		p.line(span{s.Kind.Title() + ": ", p.Good}, plain(where))
	case source.Disabled:
		p.line(span{"disabled ", p.Warn}, plain("by "+s.Detail))
	case source.Pending:
		p.line(span{s.Kind.Title() + ": ", p.Warn}, plain("a service that was not contacted has the config; give its URL as SOURCE"))
	case source.Failed:
		p.line(span{s.Kind.Title() + ": ", p.Bad}, plain("it cannot be used"))
	default:
		then := ""
		if len(s.Verdicts) == 1 { // a root has a verdict on its fallback
			then = "; given none at boot, cloud-init runs DHCP on the first NIC"
		}
		p.line(span{"no network config was found", p.Warn}, plain(then))
	}
	if len(s.Verdicts) > 1 || (s.Outcome != source.Used && s.Outcome != source.Disabled) {
		p.verdicts(s)
	}
	p.heading = "Instance"
	switch {
	case s.InstanceID != "":
		p.line(plain(s.InstanceID + ", from " + s.Datasource.Title()))
	case s.remote != "":
		p.line(plain("known only to the service"))
	}
}

func (p *page) verdicts(s Source) {
	width := 0
	for _, v := range s.Verdicts {
		width = max(width, len(v.Kind.Title()))
	}
	for _, v := range s.Verdicts {
		paint := p.Dim
		if v == s.Verdict {
			paint = p.Bold
		}
		p.line(plain(pad(v.Kind.Title(), width+2)), span{pad(string(v.Outcome), len(source.Outranked)+2), paint}, plain(v.Detail))
	}
}

func (p *page) target(r *Report) {
	t := r.Target
	p.heading = "Back end"
	if t.Backend == "" {
		p.line(span{"none is installed in " + t.Root, p.Bad})
	} else {
		p.line(span{string(t.Backend) + ": ", p.Good}, plain(t.Reason))
	}
	width := 0
	for _, c := range t.Candidates {
		width = max(width, len(c.Backend))
	}
	for _, c := range t.Candidates {
		paint := p.Dim
		if c.Backend == t.Backend {
			paint = p.Bold
		}
		p.line(plain(pad(string(c.Backend), width+2)), span{pad(string(c.Verdict), len(netrender.VerdictDisabled)+2), paint},
			plain(strings.Join(c.Evidence, "; ")))
	}
}

// outcome is what is written, what is wrong, and what happens next.
func (p *page) outcome(r *Report) {
	if r.rendered {
		p.files(r.Files)
		p.problems(r, "Lost", r.Lost, "nothing")
	}
	p.problems(r, "Notes", slices.DeleteFunc(slices.Clone(r.Diagnostics), func(d diag.Diagnostic) bool { return d.Severity == diag.Error }), "")
	if r.compared {
		// The heading is the subject of each sentence.
		notes := slices.Clone(r.CloudInit)
		for i, d := range notes {
			notes[i].Message = "26.2 " + strings.TrimPrefix(d.Message, "cloud-init ")
		}
		p.problems(r, "cloud-init", notes, "26.2 is not known to reject or drop any of this")
	}
	p.heading = "Bring-up"
	switch {
	case r.Source.Outcome == source.Disabled:
		p.line(plain("nothing is written, so the files that are already there stay in force"))
	case r.BroughtUpBy != "":
		p.line(plain(r.BroughtUpBy + ", at boot; netrender only writes the files"))
	case len(r.Files) > 0:
		p.line(span{"nothing: " + string(r.Target.Backend) + " does not start at boot, and netrender only writes its files", p.Bad})
	}
}

func (p *page) files(files []File) {
	p.heading = "Files"
	if len(files) == 0 {
		p.line(plain("none"))
	}
	width := 0
	for _, f := range files {
		width = max(width, len(fmt.Sprint(f.Size)))
	}
	each(p, files, func(f File) {
		p.line(span{fmt.Sprintf("%04o  %*d B  ", uint32(f.Mode), width, f.Size), p.Dim}, plain("/"+f.Path))
	})
}

// problems lists diagnostics, or says none, unless that is empty too.
func (p *page) problems(r *Report, heading string, list diag.List, none string) {
	p.heading = heading
	if len(list) == 0 && none != "" {
		p.line(plain(none))
	}
	advised := ""
	each(p, list, func(d diag.Diagnostic) {
		where := d.Pos.String()
		if d.Pos.Line > 0 && d.Pos.File.Name() == r.document {
			where = fmt.Sprint("line ", d.Pos.Line)
		}
		text := span{d.Message, nil}
		if where != "" {
			text.text = where + ": " + d.Message
		}
		if d.Severity != diag.Note {
			text.paint = p.Warn
		}
		p.line(text)
		if d.Advice != advised {
			for advice := range strings.Lines(d.Advice) {
				p.line(plain("  "), span{strings.TrimSuffix(advice, "\n"), p.Dim})
			}
		}
		advised = d.Advice
	})
}
