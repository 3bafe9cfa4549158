package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/horde/horde/cmd/horde/internal/harness"
	"github.com/horde/horde/cmd/horde/internal/live/livetest"
	"github.com/horde/horde/cmd/horde/internal/web"
)

func TestPredictionsAreValidOnlyWhileCurrent(t *testing.T) {
	s := serve(t, livetest.Small, web.Options{})
	check := func(valid bool, ready int) row {
		t.Helper()
		r := fetch[row](s, "/api/v1/predictions")
		if status, _ := s.get("/-/ready"); r.Valid != valid || (r.Predictions["next"] != nil) != valid || len(r.Predictions) != 5 || status != ready {
			t.Fatalf("ready %d, %+v", status, r)
		}
		return r
	}
	check(false, http.StatusServiceUnavailable)
	for step := range 100 {
		s.Step(step%2, 1, 0)
	}
	if r := check(true, http.StatusOK); r.Step != 100 || *r.Predictions["soon/1s"] != s.Horde.Predictions()[2] || r.Greedy["best"] != "move" {
		t.Errorf("%+v", r)
	}
	s.StepAt(time.Now().Add(-2*time.Hour), 0, 1, 0)
	if r := check(false, http.StatusServiceUnavailable); *r.Age < 7200 || r.Greedy["best"] != "" {
		t.Errorf("%+v", r)
	}
	if status, _ := s.get("/-/healthy"); status != http.StatusOK {
		t.Errorf("a silent robot made the daemon unhealthy: %d", status)
	}
}

func TestQuarantinedGVFIsWithheld(t *testing.T) {
	s := serve(t, livetest.Small, web.Options{})
	for range 200 {
		s.Step(0, 1, 1)
	}
	next := s.stream("gvf=wild&gvf=next")
	s.Step(0, 1, 1)
	for _, r := range []row{next(), fetch[row](s, "/api/v1/predictions?gvf=wild&gvf=next")} {
		if r.Valid || r.Predictions["wild"] != nil || r.Predictions["next"] == nil {
			t.Errorf("%+v", r)
		}
	}
	for path, want := range map[string]string{
		"/api/v1/gvfs?gvf=wild":        `"prediction":null,"quarantined":true,"verified":false,"error":null`,
		"/api/v1/status":               `"quarantines":[{"gvf":"wild"`,
		"/api/v1/predictions?gvf=next": `"valid":true`,
	} {
		if _, body := s.get(path); !strings.Contains(body, want) {
			t.Errorf("%s lacks %s: %s", path, want, body)
		}
	}
}

func TestReleasedGVFIsValidUntilItsNextQuarantine(t *testing.T) {
	s := serve(t, livetest.Small, web.Options{})
	expect := func(path, want string) {
		t.Helper()
		if _, body := s.get("/api/v1/" + path); !strings.Contains(body, want) {
			t.Errorf("%s lacks %s: %s", path, want, body)
		}
	}
	s.StepUntil(true, 1)
	expect("status", `"quarantined":1,`)
	s.StepUntil(false, 0)
	expect("predictions?gvf=wild", `"valid":true`)
	expect("gvfs?gvf=wild", `"quarantined":false`)
	expect("status", `"quarantined":0,`)
	expect("status", `"quarantines":[]`)
	s.StepUntil(true, 1)
	expect("status", `"quarantined":1,`)
	expect("status", fmt.Sprintf(`"quarantines":[{"gvf":"wild","step":%d,`, s.Horde.Steps()))
}

func TestListing(t *testing.T) {
	s := serve(t, livetest.Small, web.Options{})
	for query, want := range map[string][]string{
		"search=1S+soon":                    {"soon/1s"},
		"question=soon&gvf=soon/1s":         {"soon/1s", "soon/200ms"},
		"question=soon&gvf=next&search=200": {"soon/200ms"},
		"offset=3&limit=1":                  {"wild"},
		"offset=99":                         nil,
	} {
		var names []string
		for _, gvf := range fetch[struct{ GVFs []struct{ Name string } }](s, "/api/v1/gvfs?"+query).GVFs {
			names = append(names, gvf.Name)
		}
		if !slices.Equal(names, want) {
			t.Errorf("%s: %v, want %v", query, names, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	s := serve(t, livetest.Wide(1100), web.Options{})
	for path, want := range map[string]string{
		"predictions?gvf=q0/s1/1sm":           "q0/s1/1ms",
		"predictions?question=qq1":            `\"q1\"`,
		"predictions?gfv=a":                   `\"gvf\"`,
		"predictions?gvf=%zz":                 "escape",
		"predictions?readings=maybe":          "true or false",
		"gvfs?limit=-1":                       "from 0 to 10000",
		"stream":                              "more than the 1000",
		"stream?question=q0&transitions=true": "more than the 100",
		"prediction":                          "no such endpoint",
	} {
		if status, body := s.get("/api/v1/" + path); status/100 != 4 || !strings.Contains(body, want) {
			t.Errorf("%s: %d %s", path, status, body)
		}
	}
}

func TestStreamCarriesEveryStep(t *testing.T) {
	config := strings.Replace(livetest.Small, "sensors: {", "sensors: {"+strconv.Quote(livetest.Markup)+": {}, ", 1)
	s := serve(t, config, web.Options{})
	next := s.stream(url.Values{"gvf": {"soon/200ms"}, "readings": {""}, "transitions": {"true"}}.Encode())
	var want []float32
	for step := range 200 {
		s.Step(0, float64(step), float64(step%2), 0)
		want = append(want, s.Horde.Predictions()[1])
	}
	for step := range want {
		r := next()
		if r.Step != uint64(step+1) || r.Lost != 0 || !r.Valid || *r.Predictions["soon/200ms"] != want[step] || r.Readings[livetest.Markup] != float64(step) {
			t.Fatalf("step %d: %+v", step, r)
		}
		if got := r.Transitions["soon/200ms"]; step > 0 && (got.Cumulant != float32(step%2) || got.Gamma != 0.5 || got.Rho != 1) {
			t.Fatalf("step %d: %+v", step, got)
		}
	}
}

func TestSlowClientIsToldWhatItLost(t *testing.T) {
	const steps = 20_000
	s := serve(t, livetest.Small, web.Options{})
	next := s.stream("")
	s.Step(0, 1, 0)
	last := next()
	for range steps - 1 { // this would never end if the unread stream could hold up a step
		s.Step(0, 1, 0)
	}
	var lost uint64
	for last.Step < steps {
		r := next()
		if r.Step != last.Step+1+r.Lost {
			t.Fatalf("step %d came after %d with %d lost", r.Step, last.Step, r.Lost)
		}
		last, lost = r, lost+r.Lost
	}
	if lost == 0 {
		t.Error("nothing was lost, so the backlog has no bound")
	}
}

func TestStreamSaysWhenTheRobotFallsSilent(t *testing.T) {
	s := serve(t, strings.Replace(livetest.Small, "stale_after: 1h", "stale_after: 150ms", 1), web.Options{})
	s.Step(0, 1, 0)
	if r := s.stream("gvf=next")(); r.Valid || r.Predictions["next"] != nil || r.Step != 1 || *r.Age < 0.15 {
		t.Errorf("%+v", r)
	}
}

func TestStreamFollowsNamesAcrossReloads(t *testing.T) {
	s := serve(t, livetest.Small, web.Options{})
	next := s.stream("gvf=next")
	s.Reload(strings.Replace(livetest.Small, "questions:\n", "questions:\n  - {name: first, cumulant: -5, gamma: 0}\n", 1))
	harness.Eventually(t, "the stream to subscribe again", func() bool {
		s.Step(0, 1, 0)
		return s.Board.View().Streams() == 1
	})
	for range 50 {
		s.Step(0, 1, 0)
	}
	r := next()
	for r.Step < s.Horde.Steps() {
		r = next()
	}
	if *r.Predictions["next"] != s.Horde.Predictions()[1] {
		t.Errorf("got %v of %v", *r.Predictions["next"], s.Horde.Predictions())
	}

	s.Reload(strings.Replace(livetest.Small, "name: next", "name: gone", 1))
	if r := next(); r.Valid || !strings.Contains(r.Error, `"next"`) {
		t.Errorf("%+v", r)
	}
}
