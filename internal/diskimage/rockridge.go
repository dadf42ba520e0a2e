package diskimage

import (
	"errors"
	"strings"
)

// rockRidge is what the entries of a record's system use area (IEEE P1281 and
// P1282) say about a file.
type rockRidge struct {
	// present is set by an entry that no other extension has.
	present      bool
	name, target string
	// inComponent says that the last piece of target ended in mid-name.
	inComponent bool
	// A directory too deep for ISO 9660 is moved up and marked relocated. A
	// file in its true place points to it with childDir.
	relocated  bool
	childDir   int64
	compressed bool
	// continuation is where more entries lie.
	continuation extent
}

const (
	suspHeader       = 4
	maxContinuations = 32
)

// detectRockRidge looks at the root's "." record, which starts with an SP
// entry on a volume that has extensions.
func (iso *isoReader) detectRockRidge(root int64) error {
	self, err := iso.selfRecord(root)
	area := self.systemUse
	if err != nil || len(area) < 7 || string(area[:2]) != "SP" || string(area[4:6]) != "\xbe\xef" {
		return err
	}
	rr, err := iso.readRockRidge(area)
	iso.rockRidge, iso.suspSkip = rr.present, int(area[6])
	return err
}

func (iso *isoReader) readRockRidge(area []byte) (rockRidge, error) {
	var rr rockRidge
	area = area[min(iso.suspSkip, len(area)):]
	for range maxContinuations {
		if err := rr.readArea(area); err != nil {
			return rr, err
		}
		next := rr.continuation
		if next.length == 0 {
			return rr, nil
		}
		if next.length > isoSector {
			return rr, corrupt("a Rock Ridge continuation is longer than a sector")
		}
		rr.continuation = extent{}
		var err error
		area, err = iso.volume.read(next.offset, int(next.length))
		if err = errors.Join(err, iso.count(0)); err != nil {
			return rr, err
		}
	}
	return rr, corrupt("the Rock Ridge continuations do not end")
}

func (rr *rockRidge) readArea(area []byte) error {
	for len(area) >= suspHeader && !allZero(area) && string(area[:2]) != "ST" {
		length := int(area[2])
		if length < suspHeader || length > len(area) {
			return corrupt("a Rock Ridge entry has an impossible length")
		}
		if err := rr.readEntry(string(area[:2]), area[suspHeader:length]); err != nil {
			return err
		}
		area = area[length:]
	}
	return nil
}

func (rr *rockRidge) readEntry(signature string, data []byte) (err error) {
	switch {
	case signature == "PX", signature == "RR":
		rr.present = true
	case signature == "RE":
		rr.relocated = true
	case signature == "ZF":
		rr.compressed = true
	case signature == "NM" && len(data) >= 1:
		rr.name += string(data[1:])
	case signature == "SL" && len(data) >= 1:
		return rr.readTarget(data[1:])
	case signature == "CL" && len(data) >= 8:
		rr.childDir, err = bothEndian(data)
		rr.childDir *= isoSector
	case signature == "CE" && len(data) >= 24:
		block, err1 := bothEndian(data)
		offset, err2 := bothEndian(data[8:])
		length, err3 := bothEndian(data[16:])
		rr.continuation, err = extent{block*isoSector + offset, length}, errors.Join(err1, err2, err3)
	case signature == "NM", signature == "SL", signature == "CL", signature == "CE":
		err = corrupt("a Rock Ridge %s entry is too short", signature)
	}
	return err
}

// readTarget appends the components of an SL entry to a symlink's target.
func (rr *rockRidge) readTarget(data []byte) error {
	const continued, current, parent, root = 1, 2, 4, 8
	for len(data) > 0 {
		if len(data) < 2 || 2+int(data[1]) > len(data) {
			return corrupt("a symlink's target is cut short")
		}
		flags, text := data[0], string(data[2:2+int(data[1])])
		data = data[2+len(text):]
		switch {
		case flags&current != 0:
			text = "."
		case flags&parent != 0:
			text = ".."
		case flags&root != 0:
			text = "/"
		}
		if rr.target != "" && !rr.inComponent && !strings.HasSuffix(rr.target, "/") {
			rr.target += "/"
		}
		rr.target += text
		rr.inComponent = flags&continued != 0
	}
	return nil
}
