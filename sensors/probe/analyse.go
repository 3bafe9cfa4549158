package probe

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/text"
	"github.com/horde/horde/sensors/wire"
)

// A sample is the start of a stream, in the pieces in which it arrived.
type sample struct {
	bytes  []byte
	pieces []piece
	live   bool
}

type piece struct {
	end int
	at  time.Time
}

func (s *sample) add(p []byte, at time.Time) {
	s.bytes = append(s.bytes, p...)
	s.pieces = append(s.pieces, piece{len(s.bytes), at})
}

// dropUnfinishedLine removes what follows the last line's end.
func (s *sample) dropUnfinishedLine() {
	if end := bytes.LastIndexAny(s.bytes, "\r\n") + 1; len(s.bytes)-end <= text.MaxLineBytes {
		s.bytes = s.bytes[:end]
	}
}

// each shows the decoder's records to visit, with their times of arrival.
func (s *sample) each(d wire.Decoder, visit func(*wire.Record, time.Time)) {
	start := 0
	for i, p := range s.pieces {
		end := min(p.end, len(s.bytes))
		d.Feed(s.bytes[start:end])
		if start = end; i == len(s.pieces)-1 {
			d.End()
		}
		for rec := d.Next(); rec != nil; rec = d.Next() {
			visit(rec, p.at)
		}
	}
}

// An analysis is a report in the making.
type analysis struct {
	*Report
	sample   *sample
	outline  text.Outline
	columns  []string // nil unless the lines are rows
	profiles []profile
}

var jsonDocument = regexp.MustCompile(`^\s*(\[\s*\{|\{\s*\n)`)

func analyse(s *sample) (*Report, error) {
	if text.IsGarbage(s.bytes[:min(len(s.bytes), 1<<16)]) && !s.live {
		return nil, errors.New("this is not text: unpack it, or save it as CSV (a Create's bytes need a config with source.format: create)")
	}
	if jsonDocument.Match(s.bytes) {
		return nil, errors.New("this JSON is not one object to a line: `jq -c '.[]'` rewrites an array that way, and `jq -c .` indented objects")
	}
	outline, err := text.Survey(s.bytes)
	if err != nil {
		return nil, fmt.Errorf("%w; it starts with %.60q", err, s.bytes)
	}
	a := analysis{Report: &Report{Live: s.live, Style: outline.Style.String()}, sample: s, outline: outline}
	a.Source = sensors.Options{Format: sensors.Text, KeepOutOfRange: true}
	for _, field := range outline.Fields {
		a.profiles = append(a.profiles, profile{Field: field})
		if outline.Style == text.Columns {
			a.columns = append(a.columns, field.Name)
		}
	}
	if s.live || !outline.Header {
		a.Source.Columns = a.columns // a robot sends its header once, perhaps before anyone listens
	}
	if err := a.profile(); err != nil {
		return nil, err
	}
	if err := a.checkLabels(); err != nil {
		return nil, err
	}
	a.describeFields()
	a.findPace()
	a.leaveOutCounters()
	if !slices.ContainsFunc(a.Fields, func(f Field) bool { return f.Role == Reading }) {
		return nil, errors.New("no field holds readings: there are only clocks and text")
	}
	return a.Report, nil
}

func (a *analysis) profile() error {
	var faulty int
	var fatal error
	a.sample.each(text.NewDecoder(a.outline.Fields, a.columns), func(rec *wire.Record, _ time.Time) {
		switch rec.Type {
		case wire.Data, wire.Event:
			a.Lines++
			for _, slot := range rec.Slots {
				a.profiles[slot].add(rec.Values[slot], rec.Words[slot], a.Lines)
			}
		case wire.Rejected:
			a.Rejected++
			if rec.Fatal {
				fatal = errors.New(rec.Why)
			}
			if rec.Lost {
				if faulty++; faulty == 1 {
					a.Example = fmt.Sprintf("line %d: %s", rec.Line, rec.Why)
				}
			}
		}
	})
	switch {
	case fatal != nil:
		return fatal
	case faulty > a.Lines || faulty > 2 && 4*faulty > a.Lines && !a.Live:
		return fmt.Errorf("%d of %d lines cannot be read, such as %s", faulty, faulty+a.Lines, a.Example)
	case a.Lines == 0:
		return text.ErrNoData
	}
	return nil
}

// numberedLabel matches a label such as "Sample 17", but not one such as "ir17" or "ir[17]".
var numberedLabel = regexp.MustCompile(`(^\[?|[ (#])\d+`)

// checkLabels refuses lines whose labels hold a count or a time, as each would make new fields.
func (a *analysis) checkLabels() error {
	const enough = 50
	var once []string
	for i := range a.profiles {
		if p := &a.profiles[i]; p.mentions == 1 && numberedLabel.MatchString(p.Name) {
			once = append(once, p.Name)
		}
	}
	if a.outline.Style != text.Labelled || a.Lines < enough || 4*len(once) < 3*min(a.Lines, text.MaxFields) {
		return nil
	}
	return fmt.Errorf("the labels change from line to line, as in %q and %q: give the number a label of its own, as in n:17",
		once[0], once[len(once)-1])
}

// beat returns the slot of the commonest field, which comes once in each of the robot's rounds.
func (a *analysis) beat() int {
	best := 0
	for slot := range a.profiles {
		p := &a.profiles[slot]
		isStamp := func(p *profile) bool { return a.outline.Style == text.Teleplot && p.Name == text.Timestamp }
		if !isStamp(p) && (p.mentions > a.profiles[best].mentions || isStamp(&a.profiles[best])) {
			best = slot
		}
	}
	return best
}

func (a *analysis) describeFields() {
	// Some loggers write a row of placeholders before the first reading.
	outliers := 0
	for i := range a.profiles {
		if a.profiles[i].firstIsOutlier() {
			outliers++
		}
	}
	skipFirst := a.Lines > 20 && len(a.profiles) > 8 && 2*outliers > len(a.profiles)

	beat := &a.profiles[a.beat()]
	for i := range a.profiles {
		p := &a.profiles[i]
		f := Field{Name: p.Name, Min: p.low, Max: p.high, Trusted: !a.Live}
		if !skipFirst {
			f.Min, f.Max = min(f.Min, p.first), max(f.Max, p.first)
		}
		// A flag that is printed only when it changes is rare too, but comes amid the data.
		rare := 10*p.mentions < beat.mentions && a.outline.Style != text.Teleplot && (!p.isFlag() || p.since < beat.since)
		switch {
		case rare:
			f.Role = Rare
		case p.Kind == wire.Time:
			f.Role = Clock
		case p.Kind == wire.Word:
			a.describeWords(&f, p)
		case p.count == 0:
			f.Role = Empty
		case p.ones == p.count && 4*p.ones < beat.mentions && (p.ones > 1 || a.columns != nil):
			// Held at its last value, it would be 1 for ever.
			f.Min, f.Max, f.Trusted, f.Flag, f.Latch = 0, 1, true, true, sensors.LatchPulse
		case p.isFlag():
			f.Flag, f.ActiveLow = true, 2*p.heldAtOne(a.Lines+1) > a.Lines
			if f.Trusted = p.ones > 0 && p.zeros > 0 || 2*p.mentions < beat.mentions; f.Trusted {
				f.Min, f.Max = 0, 1
			}
			if p.ones > 4*p.zeros && p.zeros > 0 {
				f.Latch = sensors.LatchMin // a switch to ground
			}
		case p.Kind == wire.Binary:
			f.Base = 2
		case p.isUnsigned16() && !p.counts():
			f.Signed, f.Min, f.Max, f.Trusted = 16, 0, 0, false
		}
		a.Fields = append(a.Fields, f)
	}
}

func (a *analysis) describeWords(f *Field, p *profile) {
	f.Words = p.sortedWords()
	f.Min, f.Max = 0, float64(len(f.Words)-1)
	few := len(f.Words) <= mostWords && !slices.ContainsFunc(f.Words, func(w string) bool { return !isName(w) })
	switch {
	case few && strings.EqualFold(p.Name, "action") && a.Source.Action == "":
		f.Role, a.Source.Action, a.Source.Actions = Action, p.Name, f.Words
	case !few || len(f.Words) < 2 || 2*len(f.Words) > p.mentions:
		f.Role = Remark
	}
}

func isName(word string) bool {
	return len(word) <= 64 && strings.TrimSpace(word) != "" && strings.IndexFunc(word, isUnprintable) < 0
}

func isUnprintable(r rune) bool { return r < ' ' || r >= 0x7f && r < 0xa0 || r == '\ufffd' }

// leaveOutCounters marks the counters, unless nothing else would be left to learn about.
func (a *analysis) leaveOutCounters() {
	isCounter := func(i int) bool {
		p := &a.profiles[i]
		return a.Fields[i].Role == Reading && p.Kind == wire.Number && (p.counts() || p.rises() && counterName.MatchString(p.Name))
	}
	others := false
	for i, f := range a.Fields {
		others = others || f.Role == Reading && !isCounter(i)
	}
	for i := range a.Fields {
		if others && isCounter(i) {
			a.Fields[i].Role, a.Fields[i].Wrap = Counter, a.profiles[i].wrapsAt
		}
	}
}
