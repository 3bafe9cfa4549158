package main_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
	"github.com/horde/horde/internal/testenv"
	"github.com/horde/horde/room"
)

const (
	roomMinute = 3000           // frames
	wandered   = 4 * roomMinute // enough for surprise to know what is usual
)

// startRoom runs the room at 40 times its pace. The evidence is then 2,000 frames old at most, and an alarm is held for longer.
func startRoom(t *testing.T, option string) *harness.Daemon {
	if testing.Short() {
		t.Skip("under the race detector the daemon cannot keep that pace")
	}
	return harness.StartDaemon(t, "--config", filepath.Join(testenv.Root(), "configs/room.yaml"), "--source", "sim://room?seed=1&rate=2000&"+option)
}

// alarms lists the sensors whose surprise is one.
func alarms(scrape harness.Scrape) (sensors []string) {
	for _, name := range room.SensorNames {
		if scrape.Metric("horde_sensor_surprise", `sensor="`+name+`"`) >= 1 {
			sensors = append(sensors, name)
		}
	}
	return sensors
}

func TestParkedRobotIsStillAndRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	d := startRoom(t, fmt.Sprintf("park=%d-1000000000", wandered))
	d.WaitMetric(wandered, "horde_steps_total")
	harness.Eventually(t, "the robot to be at rest, with the evidence of a minute's parking", func() bool {
		scrape := d.Scrape()
		if alarms(scrape) != nil {
			t.Fatalf("%v raised an alarm by step %g", alarms(scrape), scrape.Metric("horde_steps_total"))
		}
		return scrape.Metric("horde_steps_total") > wandered+2*roomMinute && scrape.Metric("horde_still") == 1
	})
	harness.Eventually(t, "the status to say so too", func() bool { // a long dropout passes for movement
		_, status := d.Get("/api/v1/status")
		return strings.Contains(status, `"still":true`)
	})
}

func TestSensorThatJamsOnTheMoveRaisesAnAlarm(t *testing.T) {
	t.Parallel()
	d := startRoom(t, fmt.Sprintf("jam=range_left:900@%d", wandered))
	d.WaitMetric(wandered-roomMinute, "horde_steps_total")
	if scrape := d.Scrape(); scrape.Metric("horde_steps_total")+scrape.Metric("horde_frames_dropped_total") < wandered && alarms(scrape) != nil {
		t.Errorf("%v raised an alarm before the jam", alarms(scrape))
	}
	d.WaitMetric(1, "horde_sensor_surprise", `sensor="range_left"`)
	if _, status := d.Get("/api/v1/status"); d.Metric("horde_still") != 0 || !strings.Contains(status, `"still":false`) {
		t.Errorf("horde_still is %g, and the status %s", d.Metric("horde_still"), status)
	}
}
