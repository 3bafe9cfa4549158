package daemon

import (
	"runtime"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/sensors"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("horde_"+name, help, labels, nil)
}

var sourceCounters = []struct {
	desc *prometheus.Desc
	of   func(*sensors.Stats) *uint64
}{
	{describe("source_gaps_total", "Breaks in the frames, across which nothing was learned."), func(s *sensors.Stats) *uint64 { return &s.Gaps }},
	{describe("source_received_bytes_total", "Bytes read from the robot."), func(s *sensors.Stats) *uint64 { return &s.Bytes }},
	{describe("readings_missing_total", "Readings that kept their last value."), func(s *sensors.Stats) *uint64 { return &s.Missing }},
	{describe("readings_out_of_range_total", "Readings outside their sensor's range."), func(s *sensors.Stats) *uint64 { return &s.OutOfRange }},
	{describe("frames_repeated_total", "Steps in which no line came."), func(s *sensors.Stats) *uint64 { return &s.Repeated }},
	{describe("lines_merged_total", "Lines that shared their step with a later one."), func(s *sensors.Stats) *uint64 { return &s.Merged }},
	{describe("control_written_total", "Messages written to the robot."), func(s *sensors.Stats) *uint64 { return &s.Written }},
	{describe("control_unwritten_total", "Messages dropped because the line was down or too slow."), func(s *sensors.Stats) *uint64 { return &s.Unwritten }},
}

var (
	buildInfo = describe("build_info", "Always 1.", "version", "goversion", "kernels")
	interval  = describe("source_interval_seconds", "The measured time between the robot's lines.")
	offRate   = describe("source_off_rate", "1 if steps do not come at the period, which stretches every horizon.")
	halted    = describe("control_halted", "1 while the robot is held stopped, for stale data, a stale sensor or a quarantine.")
	ignored   = describe("control_ignored", "1 while a driven Create is in passive mode, where it ignores commands.")
	stops     = describe("control_halts_total", "Times that the robot was stopped, for stale data, a stale sensor or a quarantine.")
	fired     = describe("reflex_fired_total", "Times that a reflex began its commands.", "reflex")
)

// A collector exports what the board does not know: the details of the line, and control.
type collector struct{ *daemon }

// Describe sends nothing, since a reload changes what there is.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	counter := func(desc *prometheus.Desc, value uint64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(value), labels...)
	}
	gauge(buildInfo, 1, c.Version, runtime.Version(), horde.InstructionSet())

	stats := c.link.stats()
	for _, source := range sourceCounters {
		counter(source.desc, *source.of(&stats))
	}
	if stats.Interval > 0 {
		gauge(interval, stats.Interval.Seconds())
	}
	gauge(offRate, flag(stats.OffRate))
	gauge(ignored, flag(stats.Passive))

	control := c.controller.Load().Status()
	gauge(halted, flag(control.Halted))
	counter(stops, control.Stops)
	for name, count := range control.Fired {
		counter(fired, count, name)
	}
}

func flag(on bool) float64 {
	if on {
		return 1
	}
	return 0
}
