package web

import (
	"cmp"
	"errors"
	"math"
	"net/http"

	"github.com/horde/horde/cmd/horde/internal/live"
)

const (
	defaultPage = 100
	maxPage     = 10_000
	maxSearch   = 200 // bytes
)

type gvfList struct {
	Total int       `json:"total"`
	GVFs  []gvfInfo `json:"gvfs"`
}

type gvfInfo struct {
	Name      string `json:"name"`
	Question  string `json:"question"`
	Sensor    string `json:"sensor,omitempty"`
	Horizon   string `json:"horizon,omitempty"`
	Policy    string `json:"policy,omitempty"`
	Cumulant  string `json:"cumulant"`
	Gamma     string `json:"gamma"`
	Until     string `json:"until,omitempty"`
	Scale     number `json:"scale"`
	Algorithm string `json:"algorithm"`

	Prediction  number `json:"prediction"`
	Action      string `json:"action,omitempty"`
	Quarantined bool   `json:"quarantined"`

	Verified      bool   `json:"verified"`
	Error         number `json:"error"`
	MeanError     number `json:"mean_baseline_error"`
	HoldError     number `json:"hold_baseline_error"`
	RelativeError number `json:"relative_error"`
	Samples       number `json:"samples"`
	Events        number `json:"events"`
	Coverage      number `json:"coverage"`
	RUPEE         number `json:"rupee"`
	Surprise      number `json:"surprise"`
}

// gvfs lists GVFs with the evidence about them.
func (api) gvfs(c call) error {
	limit, limitErr := c.count("limit", defaultPage, maxPage)
	offset, offsetErr := c.count("offset", 0, math.MaxInt32)
	if err := errors.Join(c.accept("gvf", "question", "search", "limit", "offset"), limitErr, offsetErr); err != nil {
		return err
	}
	search := c.query.Get("search")
	if len(search) > maxSearch {
		return errors.New("search is longer than 200 bytes")
	}
	found, err := c.chosen()
	if err != nil {
		return err
	}
	found = c.view.Search(found, search)
	list := gvfList{Total: len(found)}
	found = found[min(offset, len(found)):]
	c.view.Read(func(s *live.Snapshot) { list.GVFs = describe(c.view, s, found[:min(limit, len(found))]) })
	writeJSON(c.w, http.StatusOK, list)
	return nil
}

func describe(view *live.View, s *live.Snapshot, gvfs []int) []gvfInfo {
	infos := make([]gvfInfo, len(gvfs))
	current := s.Current()
	for j, i := range gvfs {
		gvf, check := &view.GVFs[i], s.Check(i)
		infos[j] = gvfInfo{
			Name: gvf.Name, Question: gvf.Labels.Question, Sensor: gvf.Labels.Sensor, Horizon: gvf.Labels.Horizon, Policy: gvf.Labels.Policy,
			Cumulant: gvf.Cumulant, Gamma: gvf.Gamma, Until: gvf.Until, Scale: number(cmp.Or(gvf.Scale, 1)), Algorithm: gvf.Learning.Algorithm.String(),
			Prediction: number(math.NaN()), Surprise: number(math.NaN()), Quarantined: s.Withheld(i),
			Verified: check.Verified, Error: number(check.Error), MeanError: number(check.MeanError), HoldError: number(check.HoldError),
			RelativeError: number(live.RelativeError(check)), RUPEE: number(check.RUPEE),
			Samples: number(check.Samples), Events: number(check.Events), Coverage: number(check.Coverage),
		}
		if current {
			infos[j].Prediction, infos[j].Surprise = number(s.Prediction(i)), number(check.Surprise)
			if action := s.GreedyAction(i); action >= 0 {
				infos[j].Action = view.Actions[action]
			}
		}
	}
	return infos
}
