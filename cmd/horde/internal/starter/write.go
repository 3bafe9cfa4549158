package starter

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/probe"
)

// Write returns the commented config for a report. It has no features and no learning section, so the
// automatic ones apply.
func Write(r *probe.Report) []byte {
	w := writer{report: r, taken: map[string]bool{}}
	w.preamble()
	w.source()
	w.sensors()
	if actions := r.Source.Actions; len(actions) > 0 {
		w.line("actions: "+list(actions), "those that were seen")
		w.line("", "")
	}
	events := w.events()
	w.warnings(events)
	w.questions()
	w.eventQuestions(events)
	w.reflex(events)
	return w.text.Bytes()
}

type writer struct {
	report   *probe.Report
	text     bytes.Buffer
	names    []string // of the sensors
	taken    map[string]bool
	contacts []contact
}

// line writes a line and, beside it, a comment.
func (w *writer) line(text, comment string) {
	if comment != "" {
		text = fmt.Sprintf("%-41s # %s", text, comment)
	}
	w.text.WriteString(text + "\n")
}

func (w *writer) preamble() {
	r := w.report
	found := "# A starter config. The probe found " + r.Style
	if r.Lines > 0 {
		found += fmt.Sprintf(", in %d lines", r.Lines)
	}
	if r.Rejected > 0 {
		found += fmt.Sprintf(", and rejected %d", r.Rejected)
	}
	w.line(found+".", "")
	if r.Example != "" {
		w.line("# Rejected, for example: "+printable(r.Example), "")
	}
	w.line("", "")
}

var paceNotes = map[probe.Pace]string{
	probe.Assumed:  "A GUESS, as nothing tells the time: correct it, or the horizons are off",
	probe.Clocked:  "one step, by the robot's clock",
	probe.Measured: "one step, as measured",
	probe.Declared: "one step",
}

// GuessesPeriod tells whether a starter config's period is a guess, of which a user who never sees the
// config must be told.
func GuessesPeriod(text []byte) bool { return bytes.Contains(text, []byte(paceNotes[probe.Assumed])) }

func (w *writer) source() {
	o := w.report.Source
	w.line("source:", "")
	if o.URL != "" {
		w.line("  url: "+scalar(o.URL), "")
	}
	if o.Baud != 0 {
		w.line("  baud: "+strconv.Itoa(o.Baud), "")
	}
	w.line("  format: "+o.Format, "")
	w.line("  period: "+duration(o.Period), paceNotes[w.report.Pace])
	if o.Columns != nil {
		w.line("  columns: "+list(o.Columns), "for lines that have no names")
	}
	if o.Time.Column != "" {
		w.line(fmt.Sprintf("  time: {column: %s, unit: %s}", scalar(o.Time.Column), duration(o.Time.Unit)[1:]), "a jump in it ends the traces")
	}
	if o.Resample == sensors.Never {
		w.line("  resample: false", "each line is one step")
	}
	if o.Timeout != 0 {
		w.line("  timeout: "+duration(o.Timeout), "a longer silence is a gap")
	}
	if o.Action != "" {
		w.line("  action: "+scalar(o.Action), "taken to be the action that led to the line")
	}
	w.line("", "")
}

var leftOut = map[probe.Role]string{
	probe.Clock:   "a clock",
	probe.Counter: "a counter; wrap would read its change at each step",
	probe.Remark:  "text; values would number its words",
	probe.Rare:    "in too few lines",
	probe.Empty:   "never has a value",
}

func (w *writer) sensors() {
	w.line("sensors:", "one with no range is scaled by what it shows")
	for _, f := range w.report.Fields {
		w.taken[f.Name] = true
	}
	var unused []probe.Field
	for _, f := range w.report.Fields {
		switch {
		case f.Role == probe.Action:
		case f.Role != probe.Reading:
			unused = append(unused, f)
		case f.Base == 2 && f.Max < 1<<32:
			for bit := range bits.Len64(uint64(f.Max)) {
				name := w.freeName(fmt.Sprintf("%s_bit%d", f.Name, bit))
				w.sensor(name, []string{"field: " + scalar(f.Name), "base: 2", "bit: " + strconv.Itoa(bit), "range: [0, 1]"}, "")
			}
		default:
			w.reading(f)
		}
	}
	const listed = 30
	for _, f := range unused[:min(len(unused), listed)] {
		keys := ""
		if f.Role == probe.Counter {
			keys = fmt.Sprintf("wrap: %.0f", cmp.Or(f.Wrap, 1<<32))
		}
		w.line(fmt.Sprintf("  # %s: {%s}", scalar(f.Name), keys), leftOut[f.Role])
	}
	if len(w.names) == config.MaxSensors {
		w.line(fmt.Sprintf("  # A config takes no more than %d sensors.", config.MaxSensors), "")
	}
	w.line("", "")
}

func (w *writer) reading(f probe.Field) {
	var keys []string
	name, comment := f.Name, ""
	if name != printable(name) || len(name) > longestName || strings.TrimSpace(name) == "" || name == "action" {
		name = w.freeName(name)
		keys = append(keys, "field: "+scalar(f.Name))
	}
	if f.Words != nil {
		keys = append(keys, "values: "+list(f.Words))
	}
	if f.Base != 0 {
		keys = append(keys, "base: "+strconv.Itoa(f.Base))
	}
	if f.Signed != 0 {
		keys, comment = append(keys, "signed: "+strconv.Itoa(f.Signed)), "its values near 65535 look like negative ones"
	}
	if kind := contactKind(f); kind != "" && len(w.names) < config.MaxSensors {
		w.contacts = append(w.contacts, contact{name, kind, f.ActiveLow})
		if f.ActiveLow {
			f.Latch = sensors.LatchMin // even if it has not been seen pressed
		}
	}
	switch f.Latch {
	case sensors.LatchMin:
		keys = append(keys, "latch: min")
	case sensors.LatchPulse:
		keys, comment = append(keys, "latch: pulse"), "only ever 1, so it is taken for 0 where it is left out"
	}
	span := fmt.Sprintf("range: [%s, %s]", outward(f.Min, -1), outward(f.Max, 1))
	switch {
	case f.Signed != 0 || w.report.Lines == 0 && !f.Trusted:
	case f.Min == f.Max:
		comment = "always " + strconv.FormatFloat(f.Min, 'g', -1, 64) + " so far"
	case f.Trusted:
		keys = append(keys, span)
	default:
		// A few seconds of a robot say little, and too narrow a range would blind the features for good.
		comment = "so far, " + span
	}
	w.sensor(name, keys, comment)
}

func (w *writer) sensor(name string, keys []string, comment string) {
	if len(w.names) < config.MaxSensors {
		w.names = append(w.names, name)
		w.line(fmt.Sprintf("  %s: {%s}", scalar(name), strings.Join(keys, ", ")), comment)
	}
}

// longestName leaves room for the rest of a GVF's name.
const longestName = 200

// freeName returns a name like the wanted one that a sensor can have and no field has.
func (w *writer) freeName(wanted string) string {
	wanted = strings.TrimSpace(printable(wanted))
	base := cmp.Or(strings.ToValidUTF8(wanted[:min(len(wanted), longestName)], ""), "field")
	name := base
	for n := 1; w.taken[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	w.taken[name] = true
	return name
}

func (w *writer) questions() {
	period := w.report.Source.Period
	var horizons []string
	for _, horizon := range []time.Duration{100 * time.Millisecond, time.Second, 10 * time.Second} {
		if horizon >= 2*period && horizon <= 100_000*period {
			horizons = append(horizons, duration(horizon))
		}
	}
	if len(horizons) < 2 {
		horizons = []string{duration(2 * period), duration(10 * period), duration(50 * period)}
	}
	// The features grow with the sensors, so asking about all of very many would need gigabytes.
	const mostPairs = 500_000
	cumulants, note := "all", ""
	if asked := mostPairs / len(w.names); asked < len(w.names) {
		quoted := make([]string, asked)
		for i := range quoted {
			quoted[i] = signal.Quote(w.names[i])
		}
		cumulants, note = list(quoted), fmt.Sprintf("the first %d; `all` needs far more memory", asked)
	}
	w.line("questions:", "")
	w.line("  - name: soon", "each sensor's coming average, over each horizon")
	w.line("    cumulant: "+cumulants, note)
	w.line("    horizon: ["+strings.Join(horizons, ", ")+"]", "")
	w.line("    report: average", "")
}

func duration(d time.Duration) string { return strings.Replace(d.String(), "µ", "u", 1) }

// outward writes v with four digits, or as the whole number it is, rounding in a direction.
func outward(v, direction float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v+0, 'f', -1, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
	if (v-rounded)*direction > 0 {
		rounded += direction * math.Pow(10, math.Floor(math.Log10(math.Abs(v)))-3)
	}
	if math.Abs(rounded) > math.MaxFloat32 {
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'g', 4, 64)
}

var plainScalar = regexp.MustCompile(`^[A-Za-z_/][\w./-]*(://[\w./:-]*\w)?$`)

// scalar writes a robot's text so that YAML reads it as that text and nothing else.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !slices.Contains([]string{"null", "true", "false"}, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(strings.ToValidUTF8(text, "\ufffd")) // Go's escapes are all YAML's too
}

func list(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = scalar(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
