package text

import (
	"bytes"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/horde/horde/sensors/wire"
)

// A Decoder reads lines of text into records. It implements wire.Decoder.
type Decoder struct {
	lines  splitter
	midway bool // the next line may lack its start

	fields []wire.Field
	names  *names
	record wire.Record

	table  table
	labels labels
	points points

	// observe, if set, is shown every labelled value in place of the record.
	observe func(name, token []byte)
}

// NewDecoder returns a decoder that reads the fields and skips all else. Columns, which may be nil,
// names the values of lines that have no labels and no header.
func NewDecoder(fields []wire.Field, columns []string) *Decoder {
	d := new(Decoder)
	d.Want(fields, columns)
	return d
}

// Want changes the fields and columns from the next line on.
func (d *Decoder) Want(fields []wire.Field, columns []string) {
	n := len(fields)
	d.fields, d.names = fields, newNames(fields)
	d.record = wire.Record{Values: make([]float64, n), Words: make([][]byte, n)}
	d.labels = labels{seen: make([]sighting, n)}
	d.table = table{point: '.'}
	if len(columns) > 0 {
		d.table.given = d.newLayout(columns)
		d.table.layout = d.table.given
	}
}

// Feed implements wire.Decoder.
func (d *Decoder) Feed(p []byte) { d.lines.feed(p) }

// End implements wire.Decoder.
func (d *Decoder) End() { d.lines.ended = true }

// Restart implements wire.Decoder. The header is remembered, since a robot sends it only once.
func (d *Decoder) Restart(midway bool) {
	d.lines = splitter{buffer: d.lines.buffer[:0]}
	d.midway, d.points = midway, points{}
}

// Next implements wire.Decoder.
func (d *Decoder) Next() *wire.Record {
	if d.nextPoint() {
		return &d.record
	}
	for {
		line, ok := d.lines.next()
		if !ok {
			return nil
		}
		d.record.Line, d.record.Raw = d.lines.number, line
		midway := d.midway
		d.midway = false
		if !d.decode(line) {
			continue
		}
		if midway && d.record.Type == wire.Data && !d.provesWhole() {
			d.reject(wire.Malformed, false, "the port may have been opened in the middle of this line")
		}
		return &d.record
	}
}

// provesWhole tells whether the last line cannot have lost the start of a value.
func (d *Decoder) provesWhole() bool {
	return !d.table.last && len(d.record.Slots) == len(d.fields)
}

// decode fills the record from a line, and reports whether the line amounts to one.
func (d *Decoder) decode(line []byte) bool {
	if len(line) > MaxLineBytes {
		return d.reject(wire.TooLong, true, "the line is longer than the limit of %d bytes", MaxLineBytes)
	}
	if d.table.last && d.quickRow(line) {
		return true
	}
	line = tidy(line)
	switch {
	case len(line) == 0:
		return false
	case isComment(line):
		return d.comment(line)
	case IsGarbage(line):
		return d.reject(wire.Garbage, true, "the line is not text")
	case d.table.last && d.quickRow(line):
		return true
	}
	if s := d.decodeNamed(line); s != Columns {
		// A row may have a remark with a colon in it, and so may a header.
		if d.record.Type == wire.Rejected && s == Labelled && d.table.expectsRows() && d.row(line) {
			return true
		}
		if d.record.Type == wire.Rejected {
			return !d.noteHeader(line)
		}
		d.table.last = false
		return true
	}
	return d.decodeColumns(line)
}

// A Style is a way of writing a line.
type Style uint8

// The styles.
const (
	Columns Style = iota
	Labelled
	JSON
	Teleplot
)

func (s Style) String() string {
	return [...]string{"columns", "labelled values", "JSON", "Teleplot"}[s]
}

// decodeNamed decodes a line that names its own values, and returns its style. It leaves other lines.
func (d *Decoder) decodeNamed(line []byte) Style {
	line = bytes.TrimLeft(line, " \t")
	switch {
	case line[0] == '{':
		d.decodeJSON(line)
		return JSON
	case line[0] == '>' && bytes.IndexByte(line, ':') > 0:
		d.decodeTeleplot(line[1:])
		return Teleplot
	case hasLabel(line):
		d.decodeLabelled(line)
		return Labelled
	}
	return Columns
}

// tidy strips what surrounds a line's content. Tabs stay, since they may stand for empty cells.
func tidy(line []byte) []byte {
	line = undecorated(line)
	line = bytes.Trim(line[stampLength(line):], " \x00")
	if len(bytes.TrimLeft(line, " \t,;|")) == 0 {
		return nil
	}
	if last := len(line) - 1; last > 1 {
		switch [2]byte{line[0], line[last]} {
		case [2]byte{'(', ')'}, [2]byte{'[', ']'}, [2]byte{'<', '>'}:
			if inner := line[1:last]; bytes.IndexByte(inner, line[last]) < 0 {
				return bytes.Trim(inner, " \t")
			}
		}
	}
	return line
}

func isComment(line []byte) bool {
	if line[0] == '#' {
		end := bytes.IndexAny(line, ",;\t")
		return end < 0 || !among(line[:end], nothings) // a row may start with #N/A
	}
	return line[0] == '%' || bytes.HasPrefix(line, []byte("//"))
}

// IsGarbage tells bytes that are not text, such as a wrong baud gives, from text with the odd accent in
// an old encoding.
func IsGarbage(p []byte) bool {
	odd := 0
	for i := 0; i < len(p); i++ {
		switch c := p[i]; {
		case c-' ' < 0x7f-' ', c == '\t', c == '\n', c == '\r', c == 0x1b:
		case c < utf8.RuneSelf:
			odd += 2
		default:
			r, size := utf8.DecodeRune(p[i:])
			if i += size - 1; r == utf8.RuneError {
				odd++
			}
		}
	}
	return 4*odd > len(p)
}

func (d *Decoder) comment(line []byte) bool {
	line = bytes.TrimRight(line, " \t,;") // a spreadsheet pads every row
	switch view(line) {
	case GapMark:
		d.record.Type = wire.Gap
		return true
	case ReflexMark:
		d.record.Type = wire.Reflex
		return true
	}
	rest, ok := bytes.CutPrefix(line, []byte(RecordingPrefix))
	if !ok {
		d.noteHeader(bytes.TrimLeft(line, "#%/ "))
		return false
	}
	version, period, _ := bytes.Cut(rest, []byte(" period="))
	if RecordingPrefix+string(version) != RecordingMark {
		d.reject(wire.Malformed, false, "a later release of horde made this recording, in format %q", version)
		d.record.Fatal = true
		return true
	}
	d.record.Type = wire.Recording
	d.record.Period, _ = time.ParseDuration(string(period)) // 0 is unknown
	return true
}

// reject makes the record a rejection. It returns true, as there is a record to give out.
func (d *Decoder) reject(cause wire.Cause, lost bool, format string, args ...any) bool {
	r := &d.record
	r.Type, r.Cause, r.Lost, r.Fatal, r.Why = wire.Rejected, cause, lost, false, format
	if len(args) > 0 {
		r.Why = fmt.Sprintf(format, args...)
	}
	return true
}

// store reads a token into a slot. If the token will not do, it rejects the line and returns false.
func (d *Decoder) store(slot int32, token []byte, point byte) bool {
	field := &d.fields[slot]
	v, ok := value(token, field.Kind, point)
	d.record.Values[slot], d.record.Words[slot] = v, token
	if !ok {
		d.reject(wire.Malformed, true, "%q has %.40q, %s", field.Name, token, whyNoNumber(token, field.Kind, point))
	}
	return ok
}

func whyNoNumber(token []byte, kind wire.Kind, point byte) string {
	switch {
	case kind == wire.Binary || kind == wire.Hex:
		return "which is not a number in its base"
	case kind == wire.Time:
		return "which is no number, ISO date and time, or time of day"
	case point == ',' && looksNumeric(token, '.'):
		return "but other numbers have a decimal comma: write them all one way, without thousands separators"
	case hasDecimalComma(token):
		return "whose comma may mark decimals or thousands: write it with a decimal point and no thousands separators"
	case len(token) > 0 && isDigit(token[0]):
		return "which is not a plain number: write it without units or thousands separators"
	}
	return "which is not a number: if it is a word, list it in the sensor's values"
}
