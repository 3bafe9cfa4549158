package metrics_test

import (
	"errors"
	"io"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/cmd/horde/internal/live/livetest"
	"github.com/horde/horde/cmd/horde/internal/metrics"
	"github.com/horde/horde/internal/testenv"
)

// A scrape maps series, as Prometheus prints them, to values.
type scrape map[string]float64

func serve(handler http.Handler, format expfmt.FormatType) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, "/metrics", nil), httptest.NewRecorder()
	request.Header.Set("Accept", string(expfmt.NewFormat(format)))
	handler.ServeHTTP(response, request)
	return response
}

func scrapeAs(t *testing.T, handler http.Handler, format expfmt.FormatType) scrape {
	t.Helper()
	response := serve(handler, format)
	if got := expfmt.ResponseFormat(response.Header()).FormatType(); got != format {
		t.Fatalf("asked for format %v, got %v", format, got)
	}
	decoder, result := expfmt.NewDecoder(response.Body, expfmt.NewFormat(format)), scrape{}
	for {
		var family dto.MetricFamily
		if err := decoder.Decode(&family); errors.Is(err, io.EOF) {
			return result
		} else if err != nil {
			t.Fatal(err)
		}
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, &family)
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range samples {
			if _, twice := result[sample.Metric.String()]; twice {
				t.Errorf("%v appears twice", sample.Metric)
			}
			if strings.HasPrefix(family.GetName(), "horde_") {
				result[sample.Metric.String()] = float64(sample.Value)
			}
		}
	}
}

func scrapeOf(t *testing.T, rig *livetest.Rig) scrape {
	t.Helper()
	return scrapeAs(t, metrics.Handler(rig.Board), expfmt.TypeTextPlain)
}

// with keeps the series that hold every part.
func (s scrape) with(parts ...string) scrape {
	kept := maps.Clone(s)
	for _, part := range parts {
		maps.DeleteFunc(kept, func(series string, _ float64) bool { return !strings.Contains(series, part) })
	}
	return kept
}

func (s scrape) expect(t *testing.T, want float64, parts ...string) {
	t.Helper()
	found := s.with(parts...)
	if value, ok := s[parts[0]]; ok {
		found = scrape{parts[0]: value}
	}
	for _, got := range found {
		if len(found) == 1 && math.Abs(got-want) < 1e-6 {
			return
		}
	}
	t.Errorf("%v: want one series of %v, got %v", parts, want, found)
}

func (s scrape) expectNone(t *testing.T, parts ...string) {
	t.Helper()
	if found := s.with(parts...); len(found) > 0 {
		t.Errorf("%v: want nothing, got %v", parts, found)
	}
}

func train(rig *livetest.Rig, steps int) {
	for step := range steps {
		rig.Step(step%2, float64(step/3%2), 0)
	}
}

func TestPeaksBetweenScrapesReachEveryScraper(t *testing.T) {
	rig := livetest.New(t, livetest.Small+"  window: 1h\n")
	var sum, peak float64
	for _, x := range []float64{0, 0, 1, 1, 0, 0, 0, 0, 0, 0} {
		rig.Step(0, x, 0)
		sum, peak = sum+float64(rig.Horde.Predictions()[0]), max(peak, float64(rig.Horde.Predictions()[0]))
	}
	handler := metrics.Handler(rig.Board)
	for range 2 {
		s := scrapeAs(t, handler, expfmt.TypeTextPlain)
		s.expect(t, 0, `horde_reading{sensor="x"}`)
		s.expect(t, 1, `horde_reading_max{sensor="x"}`)
		s.expect(t, 0.2, `horde_reading_mean{sensor="x"}`)
		s.expect(t, peak, "horde_prediction_max{", `gvf="next"`)
		s.expect(t, sum/10, "horde_prediction_mean{", `gvf="next"`)
		s.expect(t, float64(rig.Horde.Predictions()[2]), "horde_prediction{", `question="soon"`, `horizon="1s"`, `sensor="x"`)
		s.expect(t, 10, "horde_steps_total")
	}
}

func TestUnverifiedHasNoError(t *testing.T) {
	rig := livetest.New(t, livetest.Small)
	train(rig, 1)
	s := scrapeOf(t, rig)
	s.expect(t, 0, "horde_gvf_verified{", `gvf="next"`)
	s.expectNone(t, "_error")

	train(rig, 3000)
	for deadline := time.Now().Add(time.Minute); len(s.with("horde_gvf_error{")) == 0 && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
		rig.Board.Beat() // no step follows: the evidence must arrive all the same
		s = scrapeOf(t, rig)
	}
	s.expect(t, 1, "horde_gvf_verified{", `gvf="next"`)
	if got := s.with("horde_gvf_mean_baseline_error{", `gvf="next"`); len(got) != 1 {
		t.Errorf("baseline: %v", got)
	}
	s.expect(t, 1, "horde_greedy_action{", `gvf="best"`)
}

func TestQuarantinedGVFIsOnlyNamedUntilItIsReleased(t *testing.T) {
	rig := livetest.New(t, livetest.Small)
	rig.StepUntil(true, 1)
	s := scrapeOf(t, rig)
	s.expect(t, 1, `gvf="wild"`) // its only series
	s.expect(t, 1, "horde_gvf_quarantined{", `gvf="wild"`)
	s.expect(t, 1, "horde_gvfs_quarantined")
	s.expect(t, 1, `horde_question_gvfs_quarantined{question="wild"}`)
	if got := len(s.with("horde_prediction{")); got != 4 {
		t.Errorf("%d other predictions, want 4", got)
	}

	rig.StepUntil(false, 0)
	s = scrapeOf(t, rig)
	s.expectNone(t, "horde_gvf_quarantined{")
	s.expect(t, 0, "horde_gvfs_quarantined")
	s.expect(t, 0, `horde_question_gvfs_quarantined{question="wild"}`)
	s.expect(t, 0, "horde_prediction{", `gvf="wild"`)
}

func TestSilentRobotHasNoPredictions(t *testing.T) {
	rig := livetest.New(t, livetest.Small)
	scrapeOf(t, rig).expectNone(t, "horde_prediction{")
	rig.StepAt(time.Now().Add(-2*time.Hour), 0, 1, 0)
	s := scrapeOf(t, rig)
	for _, name := range []string{"horde_prediction{", "horde_prediction_m", "horde_reading", "horde_greedy", "surprise{", "horde_still"} {
		s.expectNone(t, name)
	}
	s.expect(t, 0, "horde_ready")
	rig.Step(0, 1, 0)
	scrapeOf(t, rig).expect(t, 1, "horde_ready")
}

func TestReloadAndLimit(t *testing.T) {
	rig := livetest.New(t, livetest.Small)
	handler := metrics.Handler(rig.Board)
	train(rig, 5)
	scrapeAs(t, handler, expfmt.TypeTextPlain).expect(t, 0, "horde_predictions_over_limit")

	rig.Reload(strings.Replace(livetest.Small, "name: next", "name: renamed", 1) + "  max_series: 2\n")
	rig.Board.Report(live.Checkpoint, errors.New("disk full"))
	train(rig, 5)
	s := scrapeAs(t, handler, expfmt.TypeTextPlain)
	s.expectNone(t, `"next"`)
	s.expect(t, 10, "horde_steps_total")
	s.expect(t, 3, "horde_predictions_over_limit")
	s.expect(t, 1, "horde_checkpoint_failing")
	if got := s.with("horde_prediction{"); len(got) != 2 || !strings.Contains(rig.Notice, "3 of 5") {
		t.Errorf("exported %v with the notice %q", got, rig.Notice)
	}
	if got, most := len(s.with("{"))-len(s.with("_bucket{")), metrics.Series(rig.Board.View().Plan, 2); got > most {
		t.Errorf("%d series, but Series promised at most %d", got, most)
	}
}

// The protobuf format goes through client_golang's own encoder, and so is the reference for the text.
func TestFormatsAgreeAndNamesStayText(t *testing.T) {
	rig := livetest.New(t, strings.Replace(livetest.Small, "sensors: {", "sensors: {"+strconv.Quote(livetest.Markup)+": {}, ", 1))
	for step := range 100 {
		rig.Step(step%2, 1e21*float64(step), float64(step%2), 0)
	}
	handler := metrics.Handler(rig.Board)
	text, proto := scrapeAs(t, handler, expfmt.TypeTextPlain), scrapeAs(t, handler, expfmt.TypeProtoDelim)
	if !maps.Equal(text, proto) {
		t.Errorf("text:\n%v\nprotobuf:\n%v", text, proto)
	}
	text.expect(t, 99e21, model.Metric{model.MetricNameLabel: "horde_reading", "sensor": livetest.Markup}.String())

	promtool := exec.Command(testenv.Program(t, "promtool"), "check", "metrics")
	promtool.Stdin = serve(handler, expfmt.TypeTextPlain).Body
	if output, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, output)
	}
}
