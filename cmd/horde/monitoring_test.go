package main_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v4"

	"github.com/horde/horde/cmd/horde/internal/harness"
	"github.com/horde/horde/internal/testenv"
)

func deployed(path string) string { return filepath.Join(testenv.Root(), "deploy", path) }

func decodeFile[T any](t *testing.T, path string, unmarshal func([]byte, any) error) (decoded T) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = unmarshal(text, &decoded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func runPromtool(t *testing.T, input string, args ...string) {
	t.Helper()
	command := exec.Command(testenv.Program(t, "promtool"), args...)
	command.Stdin = strings.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, output)
	}
}

// startQuickDemo runs the demo, with a warning, at ten times its pace, so that GVFs are soon verified.
func startQuickDemo(t *testing.T) *harness.Daemon {
	path := filepath.Join(t.TempDir(), "demo.yaml")
	if err := os.WriteFile(path, []byte(shippedConfig(t, "demo.yaml")+"warnings: [{name: near, of: bump, within: 100ms}]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return harness.StartDaemon(t, "--config", path, "--source", "sim://office?walk=roam&rate=200")
}

func TestAlertRulesPassTheirCases(t *testing.T) {
	runPromtool(t, "", "check", "config", deployed("prometheus/prometheus.yml"))
	runPromtool(t, "", "test", "rules", deployed("prometheus/alerts_test.yml"))
}

func TestDashboardsAndAlertsOnTheDemo(t *testing.T) {
	testenv.Program(t, "prometheus")
	daemon := startQuickDemo(t)
	daemon.WaitMetric(1, "horde_gvfs_verified")
	daemon.WaitMetric(1, "horde_warning_caught_total")
	prometheus := harness.StartPrometheusWith(t, fmt.Sprintf(`
global: {scrape_interval: 1s}
scrape_configs:
  - job_name: horde
    static_configs: [{targets: [%q], labels: {instance: demo}}]
`, daemon.Address))
	prometheus.WaitQuery("horde_prediction")

	_, scrape := daemon.Get("/metrics")
	runPromtool(t, scrape, "check", "metrics")

	dashboards, err := filepath.Glob(deployed("grafana/dashboards/*.json"))
	if err != nil || len(dashboards) != 4 {
		t.Fatal(dashboards, err)
	}
	for _, path := range dashboards {
		checkDashboard(t, prometheus, path)
	}
	checkRules(t, prometheus)
}

var labelValues = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)

// checkDashboard fills in the selectors as Grafana would on opening, and wants data from every query.
func checkDashboard(t *testing.T, prometheus *harness.Prometheus, path string) {
	dashboard := decodeFile[struct {
		Templating struct {
			List []struct{ Type, Name, Query, AllValue string }
		}
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}](t, path, json.Unmarshal)

	variables := map[string]string{"__rate_interval": "1m", "__interval": "15s"}
	expand := func(query string) string {
		return os.Expand(query, func(name string) string { return variables[name] })
	}
	for _, variable := range dashboard.Templating.List {
		if variable.Type != "query" {
			continue
		}
		parts := labelValues.FindStringSubmatch(expand(variable.Query))
		var values []string
		for _, sample := range prometheus.WaitQuery(fmt.Sprintf("count by (%s) (%s)", parts[2], parts[1])) {
			if value := sample.Metric[model.LabelName(parts[2])]; value != "" {
				values = append(values, string(value))
			}
		}
		if len(values) == 0 {
			t.Fatalf("%s: the selector %s offers nothing", path, variable.Name)
		}
		if variables[variable.Name] = variable.AllValue; variable.AllValue == "" {
			variables[variable.Name] = slices.Min(values)
		}
	}

	queries := 0
	for _, panel := range dashboard.Panels {
		if len(panel.Targets) == 0 {
			t.Errorf("%s: the panel %q asks nothing", path, panel.Title)
		}
		for _, target := range panel.Targets {
			prometheus.WaitQuery("(" + expand(target.Expr) + ") > -Inf") // NaN is no data
			queries++
		}
	}
	t.Logf("%s: %d queries in %d panels have data", filepath.Base(path), queries, len(dashboard.Panels))
}

// checkRules runs each expression. An alert on a misspelled metric would run too and never fire, so its metrics must exist.
func checkRules(t *testing.T, prometheus *harness.Prometheus) {
	rules := decodeFile[struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}](t, deployed("prometheus/alerts.yml"), yaml.Unmarshal)
	for _, group := range rules.Groups {
		for _, rule := range group.Rules {
			firing := prometheus.Query(rule.Expr)
			if rule.Alert != "" && rule.Alert != "HordeOverruns" && len(firing) > 0 { // a busy machine can cause overruns
				t.Errorf("%s holds on the healthy demo: %v", rule.Alert, firing)
			}
			for _, metric := range regexp.MustCompile(`\bhorde_\w+`).FindAllString(rule.Expr, -1) {
				prometheus.WaitQuery(metric)
			}
		}
	}
}

func TestExampleClientsFollowTheDemo(t *testing.T) {
	daemon := harness.StartDaemon(t)
	follow := filepath.Join(t.TempDir(), "follow")
	if output, err := exec.Command("go", "build", "-o", follow, deployed("clients/follow")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, client := range [][]string{{follow}, {testenv.Program(t, "python3"), deployed("clients/follow.py")}} {
		start := func(gvf string) *harness.Process {
			return harness.StartCommand(t, exec.Command(client[0], append(client[1:], daemon.URL, gvf)...))
		}
		start("bump_soon").WaitFor(`(?m)^(\d+ -?\d[\d.e-]*\n){3}`)
		if result := start("bump_son").Wait(); result.Status != 1 || !strings.Contains(result.Stderr, "bump_soon") {
			t.Errorf("%v with a mistyped name: %+v", client, result)
		}
	}
}
