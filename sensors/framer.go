package sensors

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/sensors/create"
	"github.com/horde/horde/sensors/wire"
)

// A framer gathers records into frames. When a step ends is the subject of steps.go.
type framer struct {
	Options
	plan
	live  bool
	stats *Stats
	emit  func(frame *Frame, times int)

	readings *readings
	actions  vocabulary
	modes    create.ModeWatch
	frame    Frame

	// The step under way.
	step    uint64   // counted from 1
	lines   int      // records in it
	merged  int      // of those, the ones that replaced a reading
	fresh   int      // fields that the records mention
	touched []uint64 // by slot, the last step that mentioned it; 0 if none has

	unseen   int    // fields that no frame should go without and that have not come yet
	required []bool // by slot
	heardAll bool

	cadences   []cadence // by sensor
	records    int       // so far, if live
	firstFrame time.Time

	timing
	backlog    backlog
	rate       rateMeter
	complaints [wire.Causes + 1]sampler // the last is for unknown words
	refusal    error                    // the most telling rejection so far
	refusalBy  wire.Cause
}

func newFramer(o Options, live bool, stats *Stats, emit func(*Frame, int)) *framer {
	p, _ := o.plan() // the options are valid
	f := &framer{
		Options: o, plan: p, live: live, stats: stats, emit: emit,
		readings: newReadings(o, p, stats),
		frame:    Frame{Readings: make([]float64, len(o.Sensors)), Action: -1},
		step:     1,
		backlog:  newBacklog(o),
		touched:  make([]uint64, len(p.fields)),
		cadences: make([]cadence, len(o.Sensors)),
		required: make([]bool, len(p.fields)),
	}
	f.readings.unknownWord = f.unknownWord
	for i, name := range o.Actions {
		f.actions = append(f.actions, meaning{[]byte(name), float64(i)})
	}
	for i, s := range o.Sensors {
		// Some robots mention a flag only when it changes, so 0 is a fair start for one.
		isFlag := s.Min == 0 && s.Max == 1 || s.Bits.Count == 1 || s.Latch == LatchPulse
		f.required[p.sensorSlots[i]] = f.required[p.sensorSlots[i]] || !isFlag
	}
	if p.clock >= 0 {
		f.required[p.clock] = true
	}
	f.unseen = f.countUnseen()
	f.startTiming()
	return f
}

func (f *framer) countUnseen() (n int) {
	for slot, required := range f.required {
		if required && f.touched[slot] == 0 {
			n++
		}
	}
	return n
}

// push takes the next record, which arrived at now.
func (f *framer) push(rec *wire.Record, now time.Time) {
	switch rec.Type {
	case wire.Data, wire.Event:
		f.place(rec, now)
	case wire.Gap:
		f.interrupt()
	case wire.Reflex:
		f.frame.Intervened = true
	case wire.Rejected:
		f.reject(rec)
		// A log's rows are its steps by definition, and a clock shows for itself what was lost.
		switch {
		case !rec.Lost || f.Format != Create && (!f.live || f.stats.Resampling):
		case f.Format != Create && f.clock >= 0:
			f.suspect = true
		default:
			f.interrupt()
		}
	}
}

// absorb adds a record to the step under way. If it is the last, nothing needs latching.
func (f *framer) absorb(rec *wire.Record, now time.Time, last bool) {
	f.readings.apply(rec, !last)
	fresh := f.touch(rec.Slots, last)
	f.fresh += fresh
	if fresh < len(rec.Slots) && f.stats.Resampling && f.repeatsReading(rec, fresh) {
		f.noteMerge()
	}
	if f.unseen > 0 && fresh > 0 {
		f.unseen = f.countUnseen()
	}
	if f.action >= 0 && slices.Contains(rec.Slots, f.action) {
		f.noteAction(rec)
	}
	if f.mode >= 0 {
		f.noteMode(rec.Values[f.mode])
	}
	f.lines++
	if f.live {
		f.frame.Arrived = f.backlog.date(now)
		f.noteReports(rec, f.frame.Arrived)
	}
}

// touch notes that the step mentions some fields, and returns how many are new to it.
func (f *framer) touch(slots []int32, last bool) (fresh int) {
	if last && len(slots) == len(f.fields) && f.lines == 0 && f.heardAll {
		return len(slots) // the step ends here, so no one will ask
	}
	for _, slot := range slots {
		if f.touched[slot] != f.step {
			f.touched[slot] = f.step
			fresh++
		}
	}
	f.heardAll = f.heardAll || len(slots) == len(f.fields)
	return fresh
}

// repeatsReading tells whether a record with fresh new fields repeats more than the clock.
func (f *framer) repeatsReading(rec *wire.Record, fresh int) bool {
	return len(rec.Slots)-fresh > 1 || f.clock < 0 || !slices.Contains(rec.Slots, f.clock)
}

// mixedActions marks a step in which the robot took several actions, so that none led to the frame.
const mixedActions = -2

func (f *framer) noteAction(rec *wire.Record) {
	action := mixedActions
	word, number := rec.Words[f.action], rec.Values[f.action]
	if index, ok := f.actions.find(word); ok {
		action = int(index)
	} else if number >= 0 && number < float64(len(f.actions)) && number == math.Trunc(number) {
		action = int(number)
	} else if len(word) > 0 && len(f.actions) > 0 && f.stats.Frames > 0 {
		f.unknownWord(f.Action, word) // no action led to the first frame, whatever it says
	}
	if f.frame.Action != -1 && f.frame.Action != action {
		action = mixedActions
	}
	f.frame.Action = action
}

// finish ends the step under way, and then as many more as make count.
func (f *framer) finish(count int) {
	if f.lines == 0 {
		f.stats.Repeated += uint64(count)
	} else if count > 1 {
		f.finish(1) // only the first of them has the peaks and the counters' changes
		f.finish(count - 1)
		return
	}
	if !f.stats.Resampling {
		f.countAbsent()
	}
	f.readings.take(f.frame.Readings)
	f.frame.Action = max(f.frame.Action, -1)
	f.step++
	f.lines, f.merged, f.fresh = 0, 0, 0

	// A log without a clock keeps every row, with stand-ins for what has not come yet.
	if f.unseen == 0 || !f.live && !f.stats.Resampling {
		f.frame.Gap = f.frame.Gap && f.stats.Frames > 0
		if f.frame.Gap {
			f.stats.Gaps++
		}
		f.stats.Frames += uint64(count)
		f.stats.Problem = ""
		if f.live {
			f.findStale()
		}
		f.emit(&f.frame, count)
		f.frame.Gap, f.frame.Intervened = false, false
	} else {
		f.waitForFields(count)
	}
	f.frame.Action, f.frame.Passive = -1, f.stats.Passive
}

func (f *framer) countAbsent() {
	if f.fresh == len(f.fields) {
		return
	}
	for i, slot := range f.sensorSlots {
		if f.touched[slot] != f.step && f.Sensors[i].Latch != LatchPulse {
			f.stats.Missing++
		}
	}
}

// waitForFields accounts for steps that are withheld because a sensor has never been heard from.
func (f *framer) waitForFields(count int) {
	f.stats.Rejected[wire.Unnamed] += uint64(count)
	const patience = 10 // steps; the first line on a port is often incomplete
	if f.live && f.step > patience && f.complaints[wire.Unnamed].due(firstComplaints) {
		f.stats.Problem = f.absentFields().Error()
		f.Logger.Warn("waiting for a field", zap.String("cause", f.stats.Problem))
	}
}

// absentFields returns an error that names the fields in use which no line has had, or nil.
func (f *framer) absentFields() error {
	var names []string
	for slot, field := range f.fields {
		if f.touched[slot] == 0 {
			names = append(names, fmt.Sprintf("%q", field.Name))
		}
	}
	const shown = 8
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("no line has the field %s; `horde probe` lists the fields that there are", strings.Join(names, ", "))
}

// interrupt ends the step under way and makes the next frame a gap.
func (f *framer) interrupt() {
	if f.lines > 0 {
		f.finish(1)
	}
	f.frame.Gap = true
	f.started = false
	f.readings.interrupt()
}

func (f *framer) reject(rec *wire.Record) {
	f.stats.Rejected[rec.Cause]++
	if f.refusal == nil || rec.Fatal || f.refusalBy == wire.Chatter && rec.Cause != wire.Chatter {
		f.refusal, f.refusalBy = describe(rec), rec.Cause
	}
	if !f.complaints[rec.Cause].due(firstComplaints) || rec.Fatal && !f.live {
		return
	}
	why := rec.Why
	if f.live && (rec.Cause == wire.Garbage || rec.Cause == wire.Checksum && f.stats.Frames == 0) {
		why += fmt.Sprintf("; if this goes on, source.baud (%d) is likely wrong: `horde probe` finds the right one", f.Baud)
	}
	if f.live && !f.started {
		f.stats.Problem = why
	}
	f.Logger.Warn("input rejected", zap.String("cause", why), zap.Int("line", rec.Line),
		zap.String("text", excerpt(rec.Raw)), zap.Uint64("so_far", f.stats.Rejected[rec.Cause]))
}

func describe(rec *wire.Record) error {
	if rec.Line == 0 {
		return errors.New(rec.Why)
	}
	return fmt.Errorf("line %d: %s", rec.Line, rec.Why)
}

func (f *framer) unknownWord(field string, word []byte) {
	if f.complaints[wire.Causes].due(firstComplaints) {
		f.Logger.Warn("a word is not among the configured values or actions, and counts as unknown",
			zap.String("field", field), zap.String("word", excerpt(word)))
	}
}

// excerpt returns the start of some input in a form that is safe on a terminal.
func excerpt(raw []byte) string {
	const longest = 100
	quoted := fmt.Sprintf("%q", raw[:min(len(raw), longest)])
	return quoted[1 : len(quoted)-1]
}

// A sampler lets the first few complaints of a kind into the log, and then one now and then.
type sampler struct {
	count int
	last  time.Time
}

const firstComplaints = 3

func (s *sampler) due(first int) bool {
	const thenEvery = 30 * time.Second
	if s.count >= first && time.Since(s.last) < thenEvery {
		return false
	}
	s.count, s.last = min(s.count+1, first), time.Now()
	return true
}
