package yamlnode

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

var errTooBig = errors.New("the input is larger than the limit of 4 MiB after decoding")

// maxLayers allows for base64 of base64 of gzip, as a Kubernetes secret may
// hold, and stops an archive that unpacks to itself.
const maxLayers = 4

// Decode returns data as UTF-8 text whose lines end in LF. It undoes gzip and
// base64 in any order, UTF-16 and UTF-32, a byte order mark, and the NUL or
// Ctrl-Z padding that some tools leave at the end.
func Decode(data []byte) ([]byte, error) {
	for range maxLayers + 1 {
		if len(data) > MaxEncodedSize {
			return nil, errTooBig
		}
		if isGzip(data) {
			var err error
			if data, err = gunzip(data); err != nil {
				return nil, err
			}
			continue
		}
		text := bytes.TrimRight(toUTF8(data), "\x00\x1a")
		if inner, ok := fromBase64(text); ok {
			data = inner
			continue
		}
		if len(text) > MaxSize {
			return nil, errTooBig
		}
		if bytes.IndexByte(text, '\r') >= 0 {
			text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
			text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
		}
		return text, nil
	}
	return nil, fmt.Errorf("the input is wrapped in more than %d layers of gzip and base64", maxLayers)
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, MaxEncodedSize+1))
	}
	if err != nil {
		return nil, fmt.Errorf("the input is gzip, but damaged or cut short: %w", err)
	}
	return data, nil
}

// fromBase64 decodes text if it is base64. No config can be mistaken for that,
// since every format needs a colon, an equals sign or spaces within a line.
func fromBase64(text []byte) ([]byte, bool) {
	var packed []byte
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if bytes.ContainsAny(line, ": #[{") {
			return nil, false
		}
		packed = append(packed, line...)
	}
	packed = bytes.TrimRight(packed, "=")
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		inner, err := encoding.AppendDecode(nil, packed)
		// A lone word is valid base64 too, but decodes to noise.
		if err == nil && len(inner) > 4 && (isGzip(inner) || utf8.Valid(toUTF8(inner))) {
			return inner, true
		}
	}
	return nil, false
}

// toUTF8 tells encodings apart as the YAML specification does: by the byte
// order mark, or else by the zero bytes of a first character in ASCII.
func toUTF8(data []byte) []byte {
	if len(data) >= 4 {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			if canStart(order.Uint32(data)) {
				data = fromUTF32(data, order)
				break
			}
			if canStart(uint32(order.Uint16(data))) {
				data = fromUTF16(data, order)
				break
			}
		}
	}
	return bytes.TrimLeft(data, "\ufeff")
}

func canStart(char uint32) bool { return char == 0xfeff || (char > 0 && char < utf8.RuneSelf) }

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

func fromUTF32(data []byte, order binary.ByteOrder) []byte {
	text := make([]byte, 0, len(data)/4)
	for ; len(data) >= 4; data = data[4:] {
		text = utf8.AppendRune(text, rune(order.Uint32(data)))
	}
	return text
}
