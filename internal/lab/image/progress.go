package image

import (
	"bytes"
	"fmt"
	"strings"
)

// keptLines is how much of a failed step's output is shown.
const keptLines = 25

// progress reads a step's output. It passes on the lines that tell how far the
// step has come, and keeps the last few in case it fails.
type progress struct {
	cache   *Cache
	title   string
	partial []byte
	last    []string
}

func (p *progress) Write(data []byte) (int, error) {
	p.partial = append(p.partial, data...)
	for {
		line, rest, found := bytes.Cut(p.partial, []byte("\n"))
		if !found {
			return len(data), nil
		}
		p.line(string(line))
		p.partial = rest
	}
}

func (p *progress) line(line string) {
	p.last = append(p.last, line)
	p.last = p.last[max(0, len(p.last)-keptLines):]

	// mmdebstrap names each stage in a line such as "I: extracting archives...".
	if stage, ok := strings.CutPrefix(line, "I: "); ok && strings.HasSuffix(stage, "...") {
		p.cache.Logf("%s: %s", p.title, strings.TrimSuffix(stage, "..."))
	}
	var done, total int
	if _, err := fmt.Sscanf(line, "[%d/%d]", &done, &total); err == nil && done%100 == 0 {
		p.cache.Logf("%s: compiled %d of %d files", p.title, done, total)
	}
}
