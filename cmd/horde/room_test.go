package main_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/cmd/horde/internal/harness"
	"github.com/horde/horde/room"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/record"
)

func TestRoomConfigDecodesWhatTheRobotSaysItReads(t *testing.T) {
	const steps = 5000 // enough for the encoders to wrap
	cfg, err := config.Parse("room.yaml", []byte(shippedConfig(t, "room.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(cfg.Sensors.Fields().Names(), room.SensorNames) || cfg.Source.Period != room.Period {
		t.Fatalf("the config has %v every %v", cfg.Sensors.Fields().Names(), cfg.Source.Period)
	}
	log := harness.Run(t, "sim", "--world", "room", "--seed", "4", "--steps", "5000", "--stdout")
	frames, err := sensors.NewLog(strings.NewReader(log.Stdout), cfg.SourceOptions())
	if err != nil {
		t.Fatal(err)
	}
	twin := room.New(room.Options{Seed: 4})
	for step := range steps {
		frame, err := frames.Next()
		if err != nil {
			t.Fatal(step, err)
		}
		want := twin.Step().AppendReadings(nil)
		if !slices.Equal(frame.Readings, want) {
			t.Fatalf("step %d: decoded %v, want %v", step, frame.Readings, want)
		}
	}
}

func TestRoomRunsWithNoConfig(t *testing.T) {
	daemon := harness.StartDaemon(t, "--source", "sim://room")
	daemon.WaitMetric(10, "horde_steps_total")
	_, robot := daemon.Get("/api/v1/robot")
	if !strings.Contains(robot, `"range_front"`) || !strings.Contains(robot, `"period_seconds":0.02,`) {
		t.Error(robot)
	}
}

// roomWithReflex also sends a prediction, to keep the robot in lock step.
func roomWithReflex(t *testing.T) string {
	return uncommented(shippedConfig(t, "room.yaml")) + "  predictions: bump_soon\n"
}

// The firmware pivots only after reversing, or when told to veer.
func TestRoomReflexReachesTheRobot(t *testing.T) {
	path, recording := harness.WriteFile(t, "room.yaml", roomWithReflex(t)), t.TempDir()
	daemon := harness.StartDaemon(t, "--config", path, "--source", "sim://room?lockstep=true", "--record", recording)
	daemon.WaitMetric(1, "horde_warning_prevented_total")
	daemon.Stop()

	log, err := record.OpenLog(recording)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	frames, err := sensors.NewLog(log, sensors.Options{Sensors: []sensors.Sensor{{Name: "motor_left"}, {Name: "motor_right"}}})
	if err != nil {
		t.Fatal(err)
	}
	for cruising := false; ; {
		frame, err := frames.Next()
		if err != nil {
			t.Fatal("the robot never veered:", err)
		}
		left, right := frame.Readings[0], frame.Readings[1]
		if cruising && left*right < 0 {
			return
		}
		cruising = left > 0 && right > 0
	}
}
