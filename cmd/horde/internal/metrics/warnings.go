package metrics

import (
	"math"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/cmd/horde/internal/scorecard"
)

type warningMetric = gauge[*live.WarningStatus]

// Those whose names end in _total are counters, from which a query gets the figures of any span.
var warningMetrics = []warningMetric{
	{"horde_warning", "1 while the warning is on. Absent while the robot is silent, or its prediction is withheld.",
		func(w *live.WarningStatus) float64 { return w.Value }},
	{"horde_warning_learning", "1 until the warning has seen enough events to set a threshold. It is off meanwhile.",
		func(w *live.WarningStatus) float64 { return oneIf(w.Learning()) }},
	{"horde_warning_threshold", "The smoothed chance at which the warning comes on. Absent while it is learning.",
		func(w *live.WarningStatus) float64 { return w.Threshold }},
	{"horde_warning_catch_ratio", "The share of events that the warning is asked to catch.",
		func(w *live.WarningStatus) float64 { return w.Catch }},
	{"horde_warning_events_total", "Events that the warning was scored on, prevented ones included.",
		func(w *live.WarningStatus) float64 { return float64(w.Events + w.Prevented) }},
	{"horde_warning_caught_total", "Events before which the warning was on in time, prevented ones included.",
		func(w *live.WarningStatus) float64 { return float64(w.Caught + w.Prevented) }},
	{"horde_warning_prevented_total", "Alarms that a reflex answered, and that no event followed.",
		func(w *live.WarningStatus) float64 { return float64(w.Prevented) }},
	{"horde_warning_alarms_total", "Times that the warning came on.",
		func(w *live.WarningStatus) float64 { return float64(w.Alarms) }},
	{"horde_warning_false_alarms_total", "Alarms that no event followed, and no reflex answered.",
		func(w *live.WarningStatus) float64 { return float64(w.FalseAlarms) }},
	{"horde_warning_scored_seconds_total", "Time for which the warning was scored, which leaves out rests.",
		func(w *live.WarningStatus) float64 { return w.Seconds }},
	{"horde_warning_on_seconds_total", "Of the scored time, that for which the warning was on.",
		func(w *live.WarningStatus) float64 { return w.SecondsOn }},
	{"horde_warning_median_lead_seconds", "Median time from an alarm's start to the event that it caught.",
		func(w *live.WarningStatus) float64 { return w.MedianLead }},
}

var baselineMetrics = []warningMetric{
	{"horde_warning_baseline_threshold", "The best threshold on a single sensor, in that sensor's units.",
		func(w *live.WarningStatus) float64 { return w.Baseline.Threshold }},
	{"horde_warning_baseline_caught_ratio", "Share of events that the best single sensor caught.",
		func(w *live.WarningStatus) float64 { return w.Baseline.ShareCaught() }},
	{"horde_warning_baseline_false_alarm_rate", "False alarms a minute of the best single sensor.",
		func(w *live.WarningStatus) float64 { return w.Baseline.FalseAlarmsPerMinute() }},
	{"horde_warning_baseline_on_ratio", "Share of the time for which the best single sensor's alarm was on.",
		func(w *live.WarningStatus) float64 { return w.Baseline.ShareOn() }},
}

// WarningSeries returns the most series that a scrape can hold about so many warnings.
func WarningSeries(warnings int) int { return warnings * (len(warningMetrics) + len(baselineMetrics)) }

// warningCollector exports the warnings and their scorecards.
type warningCollector struct{ board *live.Board }

// Describe sends nothing, as the set of series changes.
func (warningCollector) Describe(chan<- *prometheus.Desc) {}

func (c warningCollector) Collect(out chan<- prometheus.Metric) {
	view := c.board.View()
	if view == nil || len(view.Warnings) == 0 {
		return
	}
	for _, status := range view.WarningStatuses() {
		sendWarning(out, warningMetrics, &status, prometheus.Labels{"warning": status.Name})
		if b := status.Baseline; b.Sensor != "" {
			sensor := strings.ToValidUTF8(b.Sensor, "\uFFFD")
			sendWarning(out, baselineMetrics, &status, prometheus.Labels{"warning": status.Name, "sensor": sensor, "direction": scorecard.Direction(b)})
		}
	}
}

func sendWarning(out chan<- prometheus.Metric, metrics []warningMetric, status *live.WarningStatus, labels prometheus.Labels) {
	for _, m := range metrics {
		kind := prometheus.GaugeValue
		if strings.HasSuffix(m.name, "_total") {
			kind = prometheus.CounterValue
		}
		if value := m.value(status); !math.IsNaN(value) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc(m.name, m.help, nil, labels), kind, value)
		}
	}
}
