package replay

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/horde/horde/cmd/horde/internal/scorecard"
	"github.com/horde/horde/horde"
	"github.com/horde/horde/sensors"
)

// A Summary is the outcome of a replay. docs/commands.md describes its JSON.
type Summary struct {
	Log           string  `json:"log"`
	Frames        uint64  `json:"frames"`
	RestoredSteps uint64  `json:"restored_steps"`
	Period        float64 `json:"period_seconds"`
	Elapsed       float64 `json:"elapsed_seconds"`
	Features      int     `json:"features"`
	Verification  bool    `json:"verification"`

	Input   Input          `json:"input"`
	Sensors []SensorResult `json:"sensors"`
	GVFs    []Result       `json:"gvfs"`

	Warnings []scorecard.Report `json:"warnings"`
}

// Input counts what did not go straight from a row to a frame.
type Input struct {
	Rejected   uint64            `json:"rejected"`
	Causes     map[string]uint64 `json:"rejected_by_cause"`
	Skipped    uint64            `json:"skipped"`
	Gaps       uint64            `json:"gaps"`
	Missing    uint64            `json:"missing_readings"`
	OutOfRange uint64            `json:"out_of_range_readings"`
	Repeated   uint64            `json:"repeated_frames"`
	Merged     uint64            `json:"merged_rows"`
}

// A Peak is the highest surprise that was seen.
type Peak struct {
	Surprise float64 `json:"peak_surprise"`
	AlarmBy  *uint64 `json:"alarm_by_step"` // the first alarm came up to peakInterval steps earlier
}

// A SensorResult is the evidence about a sensor.
type SensorResult struct {
	Name string `json:"name"`
	Peak
}

// A Result is the evidence about a GVF at the end of the log.
type Result struct {
	Name       string `json:"name"`
	Question   string `json:"question"`
	Prediction figure `json:"prediction"`

	Verified  bool   `json:"verified"`
	Error     figure `json:"error"`
	MeanError figure `json:"mean_error"`
	HoldError figure `json:"hold_error"`
	Samples   figure `json:"samples"`
	Events    figure `json:"events"`
	Coverage  figure `json:"coverage"`
	RUPEE     figure `json:"rupee"`
	Peak

	ReliesOn   []horde.Reliance `json:"relies_on,omitempty"`
	Quarantine string           `json:"quarantine,omitempty"` // the cause
}

// A figure is null in JSON where it is not known.
type figure float64

func (f figure) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(f)) || math.IsInf(float64(f), 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(f), 'g', 7, 64), nil
}

// ratio returns the error as a multiple of the better baseline's. It is NaN without evidence, and where
// a baseline is exact, as for a sensor that never changed.
func (r *Result) ratio() float64 {
	if baseline := min(r.MeanError, r.HoldError); r.Verified && baseline > 0 {
		return float64(r.Error / baseline)
	}
	return math.NaN()
}

// WriteJSON writes the whole summary.
func (s *Summary) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(s)
}

// peakInterval is well within the time for which an alarm is held, so none is missed.
const peakInterval = 512

// peaks remembers surprises, which would have faded by the end of the log.
type peaks struct {
	checks        horde.Checks
	gvfs, sensors []Peak
	asked         []horde.GVF // what the GVFs were at the last sample
}

func newPeaks(gvfs, sensors int) *peaks {
	return &peaks{gvfs: make([]Peak, gvfs), sensors: make([]Peak, sensors)}
}

func (p *peaks) sample(h *horde.Horde, step uint64) {
	h.CopyChecks(&p.checks)
	note := func(peak *Peak, surprise float64) {
		if surprise > peak.Surprise {
			peak.Surprise = min(surprise, math.MaxFloat32)
		}
		if surprise >= horde.AlarmSurprise && peak.AlarmBy == nil {
			peak.AlarmBy = &step
		}
	}
	for i := range p.gvfs {
		if p.asked != nil && p.asked[i].Name != h.GVFs()[i].Name { // discovery has replaced it
			p.gvfs[i] = Peak{}
		}
		note(&p.gvfs[i], p.checks.GVF(i).Surprise)
	}
	p.asked = h.GVFs()
	for i := range p.sensors {
		note(&p.sensors[i], p.checks.SensorSurprise(i))
	}
}

func (r Replay) summarize(steps uint64, peaks *peaks, elapsed time.Duration) *Summary {
	cfg, h := r.Pipeline.Config, r.Pipeline.Horde
	s := &Summary{
		Log: r.Name, Frames: steps, RestoredSteps: h.Steps() - steps,
		Period: cfg.Source.Period.Seconds(), Elapsed: elapsed.Seconds(),
		Features: h.Size().Features, Verification: !cfg.Spec.Verification.Off,
		Input: newInput(r.Log.Stats(), r.Pipeline.Refused()),
		GVFs:  make([]Result, len(h.GVFs())), Warnings: []scorecard.Report{},
	}
	for i, card := range h.AppendScorecards(nil) {
		s.Warnings = append(s.Warnings, scorecard.NewReport(card, float64(h.Warnings()[i])))
	}
	for i, sensor := range cfg.Sensors {
		s.Sensors = append(s.Sensors, SensorResult{sensor.Name, peaks.sensors[i]})
	}
	for i := range s.GVFs {
		gvf, c := &h.GVFs()[i], peaks.checks.GVF(i)
		s.GVFs[i] = Result{
			Name: gvf.Name, Question: gvf.Labels.Question, Prediction: figure(h.Predictions()[i]),
			Verified: c.Verified, Error: figure(c.Error), MeanError: figure(c.MeanError), HoldError: figure(c.HoldError),
			Samples: figure(math.Round(c.Samples)), Events: figure(math.Round(c.Events)),
			Coverage: figure(c.Coverage), RUPEE: figure(c.RUPEE), Peak: peaks.gvfs[i],
		}
	}
	for _, q := range h.Quarantined() {
		if q.Released == 0 {
			s.GVFs[q.GVF].Quarantine = q.Cause
		}
	}
	for i, reliance := range h.Reliance() {
		s.GVFs[i].ReliesOn = reliance
	}
	return s
}

func newInput(stats sensors.Stats, refused uint64) Input {
	in := Input{
		Rejected: stats.Rejected.Total() + refused, Causes: map[string]uint64{}, Skipped: stats.Skipped, Gaps: stats.Gaps,
		Missing: stats.Missing, OutOfRange: stats.OutOfRange, Repeated: stats.Repeated, Merged: stats.Merged,
	}
	for cause, count := range stats.Rejected {
		if count > 0 {
			in.Causes[sensors.Cause(cause).String()] = count
		}
	}
	if refused > 0 {
		in.Causes["not_finite"] = refused
	}
	return in
}
