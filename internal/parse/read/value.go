package read

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"netrender/model"
)

// convert reads f's text with parse, and reports the text if that fails.
func convert[T comparable](f Field, parse func(string) (T, bool), explain func(string) (wanted, advice string)) model.Opt[T] {
	text := f.Text()
	if !text.Set || f.r.Stopped() {
		return model.Opt[T]{}
	}
	value, ok := parse(text.Value)
	if !ok {
		f.Invalid(explain(text.Value))
		return model.Opt[T]{}
	}
	return model.At(value, text.Pos)
}

// ParseBool reads every spelling that YAML 1.1, netplan or cloud-init takes.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}

// Bool returns a truth value, whether it is quoted or not.
func (f Field) Bool() model.Opt[bool] {
	return convert(f, ParseBool, func(string) (string, string) { return "true or false", "write true or false" })
}

// parseNumber reads leading zeros as netplan does, not as the octal of YAML
// 1.1. It takes 1500.0, which is how some JSON and template tools write 1500.
func parseNumber(text string) (uint64, bool) {
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		n, err := strconv.ParseUint(digits, 16, 64)
		return n, err == nil
	}
	n, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(text, "+"), ".0"), 10, 64)
	return n, err == nil
}

// Number returns a whole number from least to most.
func Number[T uint8 | uint16 | uint32](f Field, least, most T) model.Opt[T] {
	return convert(f, func(text string) (T, bool) {
		n, ok := parseNumber(text)
		return T(n), ok && n >= uint64(least) && n <= uint64(most)
	}, func(string) (string, string) {
		return fmt.Sprintf("a whole number from %d to %d", least, most), "write a number in that range, in plain digits"
	})
}

// Uint8 returns a number that fits in 8 bits.
func (f Field) Uint8() model.Opt[uint8] { return Number[uint8](f, 0, math.MaxUint8) }

// Uint16 returns a number that fits in 16 bits.
func (f Field) Uint16() model.Opt[uint16] { return Number[uint16](f, 0, math.MaxUint16) }

// Uint32 returns a number that fits in 32 bits.
func (f Field) Uint32() model.Opt[uint32] { return Number[uint32](f, 0, math.MaxUint32) }

// NonZero returns a number for which 0 means unset, such as an MTU.
func (f Field) NonZero() model.Opt[uint32] {
	if n := f.Uint32(); n.Value != 0 {
		return n
	}
	return model.Opt[uint32]{}
}

// Duration returns a time, which is in unit unless it names its own.
func (f Field) Duration(unit time.Duration) model.Opt[time.Duration] {
	return convert(f, func(text string) (time.Duration, bool) {
		// These are the spellings of systemd.time(7), to which netplan defers.
		text = strings.NewReplacer(" ", "", "msec", "ms", "usec", "us", "seconds", "s", "second", "s", "sec", "s",
			"minutes", "m", "minute", "m", "min", "m").Replace(text)
		if last := text[len(text)-1]; last >= '0' && last <= '9' {
			text += strings.TrimPrefix(unit.String(), "1")
		}
		d, err := time.ParseDuration(text)
		return d, err == nil && d >= 0
	}, func(string) (string, string) {
		name := "seconds"
		if unit == time.Millisecond {
			name = "milliseconds"
		}
		return "a length of time", "write a number of " + name + ", or add a unit: 100ms, 2s"
	})
}

// MAC returns a hardware address.
func (f Field) MAC() model.Opt[model.MAC] {
	return convert(f, func(text string) (model.MAC, bool) {
		mac, err := model.ParseMAC(text)
		return mac, err == nil
	}, func(text string) (string, string) {
		if _, isNumber := parseNumber(text); isNumber {
			return "a MAC address", "a YAML 1.1 tool may have turned an unquoted address into this number; quote it at its source"
		}
		return "a MAC address", "write six pairs of hex digits, such as 52:54:00:12:34:0a"
	})
}

// OneOf returns the choice that f names, in any case.
func OneOf[T ~string](f Field, choices ...T) model.Opt[T] {
	return convert(f, func(text string) (T, bool) {
		i := slices.IndexFunc(choices, func(c T) bool { return strings.EqualFold(string(c), text) })
		return choices[max(i, 0)], i >= 0
	}, func(text string) (string, string) {
		words := make([]string, len(choices))
		for i, choice := range choices {
			words[i] = string(choice)
		}
		advice := "use one of: " + strings.Join(words, ", ")
		if near := Nearest(text, words); near != "" {
			advice = didYouMean(near) + " The choices are: " + strings.Join(words, ", ")
		}
		return "a known value", advice
	})
}

// An enum is one of the model's enumerations.
type enum[T any] interface {
	~string
	All() []T
}

// Enum returns a value of one of the model's enumerations.
func Enum[T enum[T]](f Field) model.Opt[T] {
	if !f.Given() {
		return model.Opt[T]{}
	}
	var zero T
	return OneOf(f, zero.All()...)
}

// kernelEnum is Enum for a value that may also be the kernel's number for it.
func kernelEnum[T enum[T]](f Field) model.Opt[T] {
	var zero T
	if n, ok := parseNumber(f.Node.String()); ok && n < uint64(len(zero.All())) {
		return model.At(zero.All()[n], f.Pos())
	}
	return Enum[T](f)
}
