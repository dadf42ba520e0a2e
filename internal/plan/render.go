package plan

import (
	"cmp"
	"io/fs"
	"slices"

	"netrender/diag"
	"netrender/internal/syntax"
	"netrender/model"
	"netrender/render"
)

// A Format is what the plan must know about a back end.
type Format struct {
	Backend render.Backend
	// NeedsNames is true where every link must be named in the files. A link
	// whose name cannot be known is then reported lost and left out.
	NeedsNames bool
	// Write adds the files, and reports each setting that they lack.
	Write func(*Plan)
}

// Render is the body of every render.Renderer. It validates and derives, and
// unless the back end is netplan it reports all that only netplan knows as lost
// and leaves those links out.
func Render(cfg *model.Config, opts render.Options, format Format) render.Result {
	if cfg == nil {
		return failed(diag.Errorf(diag.Pos{}, "there is no config to render"))
	}
	if cfg.Disabled.Is(true) {
		return render.Result{Diagnostics: diag.List{diag.Notef(cfg.Disabled.Pos, "network configuration is disabled, so there are no files")}}
	}
	if problems := cfg.Validate(); problems.HasErrors() {
		return failed(problems...)
	}
	if problems := checkOptions(opts); problems.HasErrors() {
		return failed(problems...)
	}

	p := newPlan(cfg, opts)
	p.backend = format.Backend
	p.dropLinks(format.NeedsNames)
	p.derive()
	if p.backend != render.Netplan {
		p.loseNetplanKeys()
	}
	format.Write(p)
	return p.result()
}

func failed(problems ...diag.Diagnostic) render.Result {
	return render.Result{Diagnostics: diag.List(problems).Sorted()}
}

func checkOptions(opts render.Options) diag.List {
	var problems diag.List
	if err := syntax.OneLine(opts.Creator); err != nil {
		problems.Add(diag.Errorf(diag.Pos{}, "the creator %v", err))
	}
	for _, nic := range opts.NICs {
		if err := model.CheckName(nic.Name); err != nil {
			problems.Add(diag.Errorf(diag.Pos{}, "NIC %s: %v", nic.MAC, err))
		}
	}
	return problems
}

func (p *Plan) result() render.Result {
	slices.SortFunc(p.files, func(a, b render.File) int { return cmp.Compare(a.Path, b.Path) })
	for i, f := range p.files {
		if !fs.ValidPath(f.Path) || (i > 0 && f.Path == p.files[i-1].Path) {
			p.Diagnostics.Add(diag.Errorf(diag.Pos{}, "%s cannot give each link a file of its own: /%s", p.backend, f.Path).
				Advise("change the name or ID of one of the links"))
		}
	}
	if p.Diagnostics.HasErrors() {
		return failed(p.Diagnostics...)
	}
	return render.Result{Files: p.files, Diagnostics: p.Diagnostics.Sorted()}
}

// header is cloud-init's wording, which people's scripts look for.
func (p *Plan) header(comment string) string {
	return comment + " Created by " + p.Options.Creator + " automatically, do not edit.\n" + comment + "\n"
}

// AddFile adds a file that starts with a "#" header, unless w is empty.
func (p *Plan) AddFile(path string, mode fs.FileMode, w syntax.Writer) {
	p.add(path, mode, p.header("#"), w)
}

func (p *Plan) add(path string, mode fs.FileMode, header string, w syntax.Writer) {
	text, err := w.Bytes()
	switch {
	case err != nil:
		p.Diagnostics.Add(diag.Errorf(diag.Pos{}, "/%s: %v", path, err))
	case len(text) > 0:
		p.files = append(p.files, render.File{Path: path, Mode: mode, Data: append([]byte(header), text...)})
	}
}

// SetShared sets keys in one of the shared files that package syntax lists.
// Only a file that is new gets a header. With no entries it does nothing.
func (p *Plan) SetShared(path string, entries ...syntax.Entry) {
	if len(entries) == 0 {
		return
	}
	present := p.Options.Present[path]
	switch {
	case len(present) > 0:
	case path == syntax.ResolvConf:
		present = []byte(p.header(";"))
	default:
		present = []byte(p.header("#"))
	}
	text, err := syntax.SetKeys(path, present, entries)
	if err != nil {
		p.Diagnostics.Add(diag.Errorf(diag.Pos{}, "/%s: %v", path, err))
		return
	}
	file := render.File{Path: path, Mode: 0o644, Data: text}
	for _, entry := range entries {
		file.Keys = append(file.Keys, entry.Key)
	}
	p.files = append(p.files, file)
}
