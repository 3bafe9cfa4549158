package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/horde/horde/sensors/wire"
)

// An Outline is what a sample of lines turns out to hold.
type Outline struct {
	Style  Style
	Fields []wire.Field // in the order in which they come
	Header bool         // a line gave the columns' names

	Recording bool
	Period    time.Duration // of the recording
}

// ErrNoData is what Survey returns for text in which no line looks like data.
var ErrNoData = errors.New("no line looks like data")

// Survey finds the style and the fields of a sample. Its lines vote, so a banner, a title or a debug
// print does not mislead it.
func Survey(sample []byte) (Outline, error) {
	s := surveyor{decoder: NewDecoder(nil, nil), widths: map[int]int{}}
	s.decoder.observe = func(name, token []byte) {
		s.pending = append(s.pending, sighted{cleanName(name), token})
	}
	lines := splitter{buffer: sample, ended: true}
	for line, ok := lines.next(); ok; line, ok = lines.next() {
		if len(line) > MaxLineBytes {
			s.excess = fmt.Errorf("line %d is longer than the limit of %d bytes", lines.number, MaxLineBytes)
		} else if s.classify(line) && s.enoughRows() {
			break
		}
	}
	for width, votes := range s.widths {
		if cmp.Or(cmp.Compare(votes, s.votes[Columns]), cmp.Compare(width, s.width)) > 0 {
			s.width, s.votes[Columns] = width, votes
		}
	}
	for style, votes := range s.votes {
		if votes > s.votes[s.outline.Style] {
			s.outline.Style = Style(style)
		}
	}
	switch {
	case s.votes[s.outline.Style] == 0:
		return s.outline, cmp.Or(s.excess, ErrNoData)
	case s.outline.Style == Columns:
		s.nameColumns()
	default:
		s.outline.Fields = s.named[s.outline.Style].fields()
	}
	return s.outline, nil
}

type surveyor struct {
	outline Outline
	decoder *Decoder
	excess  error

	votes   [Teleplot + 1]int
	named   [Teleplot + 1]tallies
	pending []sighted

	lines  []plainLine
	cells  int
	widths map[int]int // rows by their number of cells
	width  int         // the commonest
}

type sighted struct {
	name  string
	token []byte
}

// A plainLine has no labels: it is a row, a header or chatter.
type plainLine struct {
	line    []byte
	cells   [][]byte
	sep     separator
	numeric int
}

// enoughRows ends the survey of a table early. Labels are followed to the end, as a new one may yet come.
func (s *surveyor) enoughRows() bool {
	const rows, cells = 20_000, 500_000
	return len(s.lines) >= rows || s.cells >= cells && len(s.lines) > 20
}

// classify counts a line, and reports whether it was a plain one.
func (s *surveyor) classify(line []byte) bool {
	d := s.decoder
	if line = tidy(line); len(line) == 0 || IsGarbage(line) {
		return false
	}
	if isComment(line) {
		if d.comment(line) && d.record.Type != wire.Gap && d.record.Type != wire.Reflex {
			s.outline.Recording, s.outline.Period = true, d.record.Period
		} else if len(s.widths) == 0 {
			s.addPlain(bytes.TrimLeft(line, "#%/ "), false)
		}
		return false
	}
	s.pending = s.pending[:0]
	style := d.decodeNamed(line)
	for d.nextPoint() {
	}
	if style != Columns && d.record.Type != wire.Rejected && !s.isRowWithRemark(style) {
		if s.named[style].add(s.pending) {
			s.votes[style]++
		}
		return false
	}
	if style != Columns && d.record.Cause == wire.TooLong {
		s.excess = errors.New(d.record.Why)
	}
	if style == Columns || style == Labelled {
		s.addPlain(line, true)
	}
	return true
}

// isRowWithRemark tells "1,2,3,note: stuck" from labelled values.
func (s *surveyor) isRowWithRemark(style Style) bool {
	return style == Labelled && len(s.pending) > 2 && s.pending[1].name == "column2"
}

func (s *surveyor) addPlain(line []byte, mayBeRow bool) {
	cells, sep := splitAlone(nil, line)
	if len(cells) > MaxFields {
		s.excess = fmt.Errorf("a line has more than the limit of %d fields", MaxFields)
		return
	}
	p := plainLine{line, cells, sep, countNumeric(cells)}
	if !mayBeRow && p.numeric > 0 || bytes.HasPrefix(line, []byte("sep=")) {
		return
	}
	s.lines = append(s.lines, p)
	s.cells += len(cells)
	// Words between spaces are a sentence unless numbers are at least as many.
	if p.numeric > 0 && (!sep.runs() || 2*p.numeric >= len(cells)) {
		s.widths[len(cells)]++
	}
}

func (s *surveyor) nameColumns() {
	isRow := func(p plainLine) bool { return p.numeric > 0 && len(p.cells) == s.width }
	var numerics []int
	for _, p := range s.lines {
		if isRow(p) {
			numerics = append(numerics, p.numeric)
		}
	}
	slices.Sort(numerics)
	usual := numerics[len(numerics)/2]

	var rows []plainLine
	var candidates []plainLine
	for _, p := range s.lines {
		if isRow(p) && (2*p.numeric > usual || len(rows) > 0) {
			rows = append(rows, p)
		} else if 2*p.numeric <= len(filled(p.cells)) && (len(rows) < 2 || p.numeric == 0 && len(candidates) == 0) {
			candidates = append(candidates, p)
		}
	}
	used := 0 // a separator at the end of each line is no column
	for _, row := range rows {
		used = max(used, len(filled(row.cells)))
	}
	names := s.pickHeader(candidates, used, rows[0])
	s.outline.Header = names != nil
	names = append(names, make([][]byte, max(0, used-len(names)))...)
	for column, name := range columnNames(names) {
		t := tally{name: name}
		for _, row := range rows {
			t.add(row.cells[column])
		}
		s.outline.Fields = append(s.outline.Fields, t.field())
	}
}

// pickHeader prefers the line with the most distinct names, and then the last, but passes over units.
func (s *surveyor) pickHeader(candidates []plainLine, used int, row plainLine) (names [][]byte) {
	best := 0
	for _, p := range candidates {
		for _, sep := range []separator{p.sep, anySeparator} {
			cells := filled(split(nil, p.line, sep))
			if len(cells) < used || len(cells) > s.width {
				continue
			}
			distinct := map[string]bool{}
			unitCells := 0
			for _, cell := range cells {
				if len(cell) > 0 {
					distinct[string(cell)] = true
				}
				if isUnitCell(cell) {
					unitCells++
				}
			}
			score := 2 * len(distinct)
			if names != nil && 2*unitCells >= len(cells) {
				break
			}
			if sep == row.sep {
				score++
			}
			if score >= best && 2*len(distinct) >= used {
				best, names = score, cells
			}
			break
		}
	}
	return names
}

func isUnitCell(cell []byte) bool {
	bare := bytes.Trim(cell, "[]()")
	isShortName := len(cell) == 1 && bytes.ContainsAny(cell, "acfknvw") // as units these are capitals
	return len(bare) == 0 || len(bare) == len(cell)-2 || among(bare, nothings) || among(bare, units) && !isShortName
}

// A tally counts the ways in which a field's values are written.
type tally struct {
	name                  string
	numbers, times, words int
	binary, padded        int // numbers that have only the digits 0 and 1, and those that also start with 0
}

func (t *tally) add(token []byte) {
	if len(token) == 0 || among(token, nothings) {
		return
	}
	if _, ok := Seconds(token); ok {
		t.times++
		return
	}
	// A faulty number counts as one, so that it is reported and not taken for a word.
	_, ok := number(token, '.')
	if !ok && (!isNumeric(token) || bytes.ContainsAny(token[1:], "-/:") && !hasDecimalComma(token)) {
		t.words++
		return
	}
	t.numbers++
	if digits := bytes.TrimSuffix(token, []byte(".0")); len(bytes.Trim(digits, "01")) == 0 {
		t.binary++
		if len(digits) > 2 && digits[0] == '0' {
			t.padded++
		}
	}
}

func (t *tally) field() wire.Field {
	field := wire.Field{Name: t.name}
	switch {
	case t.times > t.numbers+t.words:
		field.Kind = wire.Time
	case 10*t.words > t.numbers:
		field.Kind = wire.Word
	case t.binary == t.numbers && t.padded > 0:
		field.Kind = wire.Binary
	}
	return field
}

// tallies keeps labelled fields in the order of their first sighting.
type tallies struct {
	list  []tally
	index map[string]int
}

// add counts a line's values, and reports whether any is a number.
func (ts *tallies) add(values []sighted) (numeric bool) {
	if ts.index == nil {
		ts.index = map[string]int{}
	}
	for _, v := range values {
		i, known := ts.index[v.name]
		if !known {
			if i = len(ts.list); i == MaxFields || v.name == "" {
				continue
			}
			ts.index[v.name] = i
			ts.list = append(ts.list, tally{name: v.name})
		}
		before := ts.list[i].numbers
		ts.list[i].add(v.token)
		numeric = numeric || ts.list[i].numbers > before
	}
	return numeric
}

func (ts *tallies) fields() []wire.Field {
	fields := make([]wire.Field, len(ts.list))
	for i := range ts.list {
		fields[i] = ts.list[i].field()
	}
	return fields
}
