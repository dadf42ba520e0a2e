package explain

import (
	"slices"
	"strings"
)

// A tree draws each link above those that it is built on.
type tree struct {
	*page
	byID map[string]Link
	// drawn holds the links that have been shown. Several VLANs share a parent,
	// which is drawn only under the first.
	drawn map[string]bool
}

func (p *page) links(r *Report) {
	t := tree{p, make(map[string]Link, len(r.Links)), map[string]bool{}}
	carries := map[string]bool{}
	for _, l := range r.Links {
		t.byID[l.ID] = l
		for _, id := range l.On {
			carries[id] = true
		}
	}
	p.heading = "Links"
	if len(r.Links) == 0 {
		p.line(plain("none"))
	}
	tops := slices.DeleteFunc(slices.Clone(r.Links), func(l Link) bool { return carries[l.ID] })
	each(p, tops, func(l Link) { t.draw(l, "", "") })
	if dns := r.DNS.String(); dns != "" {
		p.heading = "DNS"
		p.line(plain(dns))
	}
}

// draw puts branch before the link's name, and trunk before all that is under it.
func (t tree) draw(l Link, branch, trunk string) {
	t.drawn[l.ID] = true
	var below []Link
	var above []string
	for _, id := range l.On {
		if t.drawn[id] {
			above = append(above, t.byID[id].title())
		} else {
			below = append(below, t.byID[id])
		}
	}
	summary := l.summary()
	if len(above) > 0 {
		summary += ", on " + strings.Join(above, " and ")
	}
	margin := trunk + "   "
	if len(below) > 0 {
		margin = trunk + "│  "
	}
	t.hanging(margin, span{branch, t.Dim}, span{l.title() + "  ", t.Bold}, plain(summary))
	t.details(l, margin)

	n := t.shown(len(below))
	for i, lower := range below[:n] {
		if i == len(below)-1 {
			t.draw(lower, trunk+"└─ ", trunk+"   ")
		} else {
			t.draw(lower, trunk+"├─ ", trunk+"│  ")
		}
	}
	if n < len(below) {
		t.line(span{trunk + "└─ " + more(len(below)-n), t.Dim})
	}
}

func (t tree) details(l Link, margin string) {
	detail := func(label, text string) {
		if text != "" {
			t.hanging(margin, span{margin + pad(label, len("address ")), t.Dim}, plain(text))
		}
	}
	limited := func(items []string) []string {
		if n := t.shown(len(items)); n < len(items) {
			return append(items[:n:n], more(len(items)-n))
		}
		return items
	}
	detail("address", strings.Join(limited(l.addresses()), ", "))
	for _, route := range limited(l.Routes) {
		detail("route", route)
	}
	for _, rule := range limited(l.Rules) {
		detail("rule", rule)
	}
	detail("DNS", l.DNS.String())
}
