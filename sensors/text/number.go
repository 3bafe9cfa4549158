package text

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"time"
	"unsafe"

	"github.com/horde/horde/sensors/wire"
)

// view lends bytes to a function that takes a string and does not keep it.
func view(p []byte) string { return unsafe.String(unsafe.SliceData(p), len(p)) }

// What programs and spreadsheets print where there is no number, and for the two values of a switch.
var (
	infinities = []string{"inf", "-inf", "+inf", "infinity", "-infinity", "ovf", "-ovf"}
	nothings   = append([]string{"nan", "-nan",
		"null", "none", "nil", "na", "n/a", "-", "--", "?", "#n/a", "#div/0!", "#value!", "#num!", "#ref!"}, infinities...)
	ones  = []string{"true", "on", "high", "yes"}
	zeros = []string{"false", "off", "low", "no"}
)

func among(word []byte, words []string) bool {
	for _, w := range words {
		if len(w) == len(word) && bytes.EqualFold(word, []byte(w)) {
			return true
		}
	}
	return false
}

// Infinite tells whether a token that has no value says "too large", as opposed to "unknown".
func Infinite(token []byte) bool { return among(token, infinities) }

// number reads a whole token. It returns NaN, and true, for the ways of saying that there is no value.
func number(token []byte, point byte) (float64, bool) {
	if v, end, ok := decimal(token, point); ok && end == len(token) {
		return v, true
	}
	if looksNumeric(token, point) {
		var spare [64]byte
		if i := bytes.IndexByte(token, ','); i >= 0 && len(token) <= len(spare) {
			token = append(spare[:0], token...)
			token[i] = '.'
		}
		v, err := strconv.ParseFloat(view(token), 64)
		if errors.Is(err, strconv.ErrRange) {
			return math.NaN(), true
		}
		return v, err == nil
	}
	switch {
	case len(token) == 0 || among(token, nothings):
		return math.NaN(), true
	case among(token, ones):
		return 1, true
	case among(token, zeros):
		return 0, true
	case hasPrefixFold(token, "0x"):
		return integer(token[2:], 16)
	case hasPrefixFold(token, "0b"):
		return integer(token[2:], 2)
	}
	if rest, ok := bytes.CutPrefix(token, []byte("−")); ok && looksNumeric(rest, point) {
		v, ok := number(rest, point)
		return -v, ok
	}
	return math.NaN(), false
}

// looksNumeric spares ParseFloat the words, for which it allocates, and the forms that only Go writes.
func looksNumeric(token []byte, point byte) bool {
	digits := false
	for _, c := range token {
		switch {
		case isDigit(c):
			digits = true
		case c != point && c != '-' && c != '+' && (c|0x20 != 'e' || !digits):
			return false
		}
	}
	return digits
}

func hasPrefixFold(token []byte, prefix string) bool {
	return len(token) >= len(prefix) && bytes.EqualFold(token[:len(prefix)], []byte(prefix))
}

func integer(digits []byte, base int) (float64, bool) {
	n, err := strconv.ParseUint(view(digits), base, 64)
	return float64(n), err == nil
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// value reads a token as a field of some kind.
func value(token []byte, kind wire.Kind, point byte) (float64, bool) {
	if (kind == wire.Binary || kind == wire.Hex) && len(token) > 0 && !among(token, nothings) {
		base, prefix := 16, "0x"
		if kind == wire.Binary {
			base, prefix = 2, "0b"
		}
		if hasPrefixFold(token, prefix) {
			token = token[len(prefix):]
		}
		return integer(bytes.TrimSuffix(token, []byte(".0")), base) // loggers write all as floats
	}
	if kind == wire.Time {
		if seconds, ok := Seconds(token); ok {
			return seconds, true
		}
	}
	v, ok := number(token, point)
	if !ok {
		v = math.NaN()
	}
	return v, ok || kind == wire.Word
}

// Seconds reads an ISO 8601 date and time, or a time of day, either with an optional fraction.
func Seconds(token []byte) (float64, bool) {
	var layout string
	switch {
	case len(token) >= 8 && token[2] == ':', len(token) >= 7 && token[1] == ':':
		layout = time.TimeOnly
	case len(token) < 19 || token[4] != '-' || token[13] != ':':
		return 0, false
	case bytes.ContainsAny(token[19:], "Z+-") && token[10] == 'T':
		layout = time.RFC3339
	case bytes.ContainsAny(token[19:], "Z+-"):
		layout = time.DateTime + "Z07:00"
	case token[10] == 'T':
		layout = "2006-01-02T15:04:05"
	default:
		layout = time.DateTime
	}
	t, err := time.Parse(layout, view(token))
	if layout == time.TimeOnly {
		t = t.AddDate(1970, 0, 0)
	}
	return float64(t.Unix()) + float64(t.Nanosecond())/1e9, err == nil
}

// The units that may follow a labelled value. Any other word there makes the line a sentence.
var units = []string{
	"m", "cm", "mm", "km", "in", "ft", "s", "ms", "us", "µs", "ns", "sec", "hz", "khz", "rpm",
	"v", "mv", "a", "ma", "mah", "w", "mw", "ohm", "c", "f", "k", "°", "°c", "°f", "*c", "*f", "degc",
	"deg", "rad", "%", "g", "kg", "n", "nm", "pa", "hpa", "kpa", "bar", "psi", "lux", "lx", "ppm", "db", "dbm",
	"ut", "µt", "m/s", "cm/s", "mm/s", "km/h", "m/s2", "m/s^2", "m/s²", "rad/s", "deg/s", "°/s", "dps", "ticks",
}

// withoutUnit returns "23" of "23cm".
func withoutUnit(token []byte) []byte {
	if _, end, ok := decimal(token, '.'); ok && among(token[end:], units) && view(token[end:]) != "k" {
		return token[:end] // but 2k is two thousand
	}
	return token
}
