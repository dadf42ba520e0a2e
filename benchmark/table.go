package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A table is Markdown: a line that states the targets, the figures, and notes.
type table struct {
	targets string
	rows    [][]string
	notes   []string
	misses  int
}

func newTable(targets string, headings ...string) *table {
	return &table{targets: targets, rows: [][]string{headings}}
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) String() string {
	var b strings.Builder
	b.WriteString(t.targets + "\n\n")
	for i, row := range t.rows {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			b.WriteString("|---|" + strings.Repeat("--:|", len(row)-1) + "\n")
		}
	}
	for _, note := range t.notes {
		b.WriteString("\n" + note + "\n")
	}
	return b.String()
}

// judge marks a figure that misses its target.
func (t *table) judge(figure string, met bool) string {
	if met {
		return figure
	}
	t.misses++
	return "**" + figure + ", miss**"
}

// versus returns two cells: what a peer's job cost, and how many times as fast
// ours was.
func (t *table) versus(ours, peer *job, target float64) (cost, ratio string) {
	if peer.err == nil {
		r := float64(peer.wall()) / float64(ours.wall())
		return peer.cost(), t.judge(times(r), r >= target)
	}
	if note := fmt.Sprintf("Not measured: %v.", peer.err); peer.program.missing == nil && !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
	return "not measured", ""
}

func (j *job) cost() string { return duration(j.wall()) + ", " + mebibytes(j.peak()) }

func duration(d time.Duration) string {
	if d >= time.Second {
		return figure(d.Seconds()) + " s"
	}
	return figure(d.Seconds()*1000) + " ms"
}

func mebibytes(n int64) string { return figure(float64(n)/(1<<20)) + " MiB" }

func times(ratio float64) string { return figure(ratio) + "×" }

func figure(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.1f", x)
}
