package web

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/cmd/horde/internal/outage"
	"github.com/horde/horde/sensors"
)

// maxListed bounds the lists of questions and quarantines.
const maxListed = 200

type robotInfo struct {
	Revision  string         `json:"revision"`
	Source    string         `json:"source"`
	Period    float64        `json:"period_seconds"`
	Sensors   []sensorInfo   `json:"sensors"`
	Actions   []string       `json:"actions"`
	GVFs      int            `json:"gvfs"`
	Questions []questionInfo `json:"questions"`
	World     []string       `json:"world,omitempty"`
}

type sensorInfo struct {
	Name  string    `json:"name"`
	Range []float64 `json:"range,omitempty"`
}

type questionInfo struct {
	Name  string `json:"name"`
	GVFs  int    `json:"gvfs"`
	First string `json:"first"` // the name of its first GVF
}

// revision changes whenever the robot's description or the set of GVFs may have.
func revision(view *live.View) string { return strconv.FormatInt(view.Shown.UnixNano(), 36) }

// robot describes what changes only with the config.
func (api) robot(c call) error {
	view := c.view
	info := robotInfo{
		Revision: revision(view), Source: view.Source, Period: view.Period.Seconds(),
		Sensors: []sensorInfo{}, Actions: append([]string{}, view.Actions...), Questions: []questionInfo{},
		GVFs: len(view.GVFs), World: view.World,
	}
	for _, sensor := range view.Sensors {
		described := sensorInfo{Name: sensor.Name}
		if sensor.Min != sensor.Max {
			described.Range = []float64{sensor.Min, sensor.Max}
		}
		info.Sensors = append(info.Sensors, described)
	}
	for _, q := range view.Questions[:min(len(view.Questions), maxListed)] {
		info.Questions = append(info.Questions, questionInfo{q.Name, len(q.GVFs), view.GVFs[q.GVFs[0]].Name})
	}
	writeJSON(c.w, http.StatusOK, info)
	return nil
}

type statusInfo struct {
	Revision string   `json:"revision"`
	Healthy  bool     `json:"healthy"`
	Ready    bool     `json:"ready"`
	SourceUp bool     `json:"source_up"`
	Still    bool     `json:"still"`
	Uptime   number   `json:"uptime_seconds"`
	Age      number   `json:"age_seconds"`
	Problems []string `json:"problems"`

	Steps        uint64 `json:"steps"`
	StepMean     number `json:"step_mean_seconds"`
	StepMax      number `json:"step_max_seconds"`
	Overruns     uint64 `json:"overruns"`
	Rejected     uint64 `json:"frames_rejected"`
	Dropped      uint64 `json:"frames_dropped"`
	Reconnects   uint64 `json:"reconnects"`
	Checkpointed number `json:"checkpoint_age_seconds"`

	GVFs           int              `json:"gvfs"`
	Verified       int              `json:"verified"`
	Better         int              `json:"beating_baselines"`
	Surprised      int              `json:"surprised"`
	Quarantined    int              `json:"quarantined"`
	RelativeError  number           `json:"relative_error"`
	SensorSurprise []number         `json:"sensor_surprise"`
	Best           []gvfInfo        `json:"best"`
	Worst          []gvfInfo        `json:"worst"`
	Quarantines    []quarantineInfo `json:"quarantines"`
}

type quarantineInfo struct {
	GVF   string `json:"gvf"`
	Step  uint64 `json:"step"`
	Cause string `json:"cause"`
}

// status sums up the health of the daemon and of its learning.
func (a api) status(c call) error {
	health, view := a.board.Health(), c.view
	info := statusInfo{
		Revision: revision(view), Healthy: health.Alive, Ready: health.Ready, SourceUp: health.Source.Up,
		Uptime: number(health.Uptime.Seconds()), Age: number(age(health.LastFrame)), Problems: problems(health, view),
		Steps: health.Steps, Overruns: health.Overruns,
		Rejected: health.Source.Rejected, Dropped: health.Source.Dropped, Reconnects: health.Source.Reconnects,
		Checkpointed:   number(age(health.Jobs[live.Checkpoint].LastSuccess)),
		SensorSurprise: make([]number, len(view.Sensors)), Quarantines: []quarantineInfo{},
	}
	summary := view.Summary(a.board.Pacer())
	all := summary.All
	view.Read(func(s *live.Snapshot) {
		info.StepMean, info.StepMax = number(s.StepTime().Mean()), number(s.StepTime().Max())
		info.GVFs, info.Verified, info.Better, info.Surprised, info.Quarantined = all.GVFs, all.Verified, all.Better, all.Alarmed, all.Quarantined
		info.RelativeError, info.Still = number(all.RelativeError), s.Still && s.Current()
		info.Best, info.Worst = describe(view, s, summary.Best), describe(view, s, summary.Worst)
		if s.Outage != nil && s.Current() {
			for _, sensor := range s.Outage.Stale[:min(len(s.Outage.Stale), maxListed)] {
				info.Problems = append(info.Problems, "Some values are withdrawn: "+outage.Describe(sensor)+".")
			}
		}
		for j := range info.SensorSurprise {
			info.SensorSurprise[j] = number(s.SensorSurprise(j))
		}
		for _, q := range summary.Quarantines[:min(len(summary.Quarantines), maxListed)] {
			info.Quarantines = append(info.Quarantines, quarantineInfo{view.GVFs[q.GVF].Name, q.Step, q.Cause})
		}
	})
	writeJSON(c.w, http.StatusOK, info)
	return nil
}

// problems lists what a person should act on.
func problems(health live.Health, view *live.View) []string {
	list := []string{}
	if !health.Alive {
		list = append(list, "The step loop is stuck.")
	}
	if !health.Ready && health.Source.Problem != "" {
		list = append(list, "The source is failing: "+health.Source.Problem)
	}
	if health.Source.Passive {
		list = append(list, sensors.PassiveAdvice)
	}
	for job, outcome := range health.Jobs {
		if outcome.Problem != "" {
			list = append(list, fmt.Sprintf("The last %s failed: %s", live.JobNames[job], outcome.Problem))
		}
	}
	if view.Plan.Notice != "" {
		list = append(list, view.Plan.Notice)
	}
	return list
}

// age is in seconds, and NaN for what has never happened.
func age(of time.Time) float64 {
	if of.IsZero() {
		return math.NaN()
	}
	return time.Since(of).Seconds()
}
