package main_test

import (
	"math"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

// After n steps on x = 1, the prediction is 1 - 0.999^n: it shows how much has been kept.
const slowLearner = `
source: {period: 10ms, resample: false, timeout: 1h}
sensors: {x: {range: [0, 1]}}
features: [{bias: {}}]
learning: {algorithm: td, alpha: 0.001, lambda: 0}
export: {stale_after: 1h}
questions:
  - {name: first, cumulant: x, gamma: 0}
`

func hangUp(t *testing.T, d *harness.Daemon) (failed bool) {
	t.Helper()
	attempts := d.Metric("horde_reload_attempts_total")
	d.Signal(syscall.SIGHUP)
	d.WaitMetric(attempts+1, "horde_reload_attempts_total")
	return d.Metric("horde_reload_failing") == 1
}

func TestReload(t *testing.T) {
	t.Parallel()
	d, port, path := startOnPort(t, slowLearner)
	reload := func(text string) (failed bool) {
		t.Helper()
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		failed = hangUp(t, d)
		port.Feed(d, "x:1", 2)
		return failed
	}
	const kept = 0.86 // 2,000 steps give more
	prediction := func(gvf string) float64 { return d.Metric("horde_prediction", `gvf="`+gvf+`"`) }
	port.Feed(d, "x:1", 2000)

	for mistake, text := range map[string]string{
		`robot.yaml:8: .*cumulent`:             strings.Replace(slowLearner, "cumulant", "cumulent", 1),
		`state: changing this takes a restart`: slowLearner + "state: {interval: 1h}\n",
	} {
		if !reload(text) || !(prediction("first") > kept) {
			t.Errorf("a config with the mistake %q was not refused, or the old one is gone", mistake)
		}
		d.WaitFor("Reload failed.*" + mistake)
	}

	added := strings.Replace(slowLearner, "  - {name: first", "  - {name: added, cumulant: -x, gamma: 0}\n  - {name: renamed", 1)
	if reload(added) || !(prediction("renamed") > kept) || !(prediction("added") < -kept) || !math.IsNaN(prediction("first")) {
		t.Errorf("after adding and renaming: renamed is %g, added %g, first %g", prediction("renamed"), prediction("added"), prediction("first"))
	}

	if reload(strings.Replace(slowLearner, "{bias: {}}", "{onehot: {input: x}}", 1)) || !(prediction("first") > kept) {
		t.Errorf("on other features, the prediction is %g: it was not relearned", prediction("first"))
	}
	if reload(slowLearner) || !(prediction("first") > kept) {
		t.Errorf("back on the first features, the prediction is %g: what was learned is lost", prediction("first"))
	}
	if reload(strings.Replace(slowLearner, "cumulant: x", "cumulant: 2*x", 1)) || reload(slowLearner) || !(prediction("first") > kept) {
		t.Errorf("with its question taken out and put back, the prediction is %g", prediction("first"))
	}
	if reconnects := d.Metric("horde_source_reconnects_total"); reconnects != 0 {
		t.Errorf("the port was opened again %g times, which would reset an Arduino", reconnects)
	}

	received := d.Metric("horde_source_received_bytes_total")
	if reload(strings.Replace(slowLearner, "period: 10ms", "period: 10ms, baud: 57600", 1)) || !(prediction("first") > kept) {
		t.Errorf("at another baud, the prediction is %g", prediction("first"))
	}
	if d.Metric("horde_source_reconnects_total") != 1 || d.Metric("horde_source_received_bytes_total") <= received {
		t.Error("the counters did not carry over to the new source")
	}
	d.Stop()
}

func TestReloadOfTheDemo(t *testing.T) {
	t.Parallel()
	d := harness.StartDaemon(t)
	if gvfs := d.Metric("horde_gvfs"); gvfs < 2000 {
		t.Errorf("the demo has %g GVFs", gvfs)
	}
	for range 3 {
		d.WaitMetric(d.Metric("horde_steps_total")+16, "horde_steps_total")
		if hangUp(t, d) {
			t.Fatal("the reload failed")
		}
	}
	d.WaitMetric(d.Metric("horde_steps_total")+2, "horde_steps_total")
	d.Stop()
	if strings.Contains(d.Log(), "Quarantined") {
		t.Error("a reload quarantined GVFs")
	}
}
