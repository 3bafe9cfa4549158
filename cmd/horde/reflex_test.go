package main_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/cmd/horde/internal/pipeline"
	"github.com/horde/horde/grid"
	"github.com/horde/horde/internal/testenv"
	"github.com/horde/horde/sensors"
)

// A lockstepRobot makes a frame whenever one is read, and hears a command at once, so that the only
// lateness is the robot's own and not the machine's load.
type lockstepRobot struct {
	*grid.Robot
	tally walkTally
}

type walkTally struct {
	bumps, moves int
	visited      map[grid.Point]bool
}

func (w *walkTally) add(f grid.Frame) {
	if w.visited == nil {
		w.visited = map[grid.Point]bool{}
	}
	w.visited[f.Point] = true
	if f.Bump {
		w.bumps++
	} else if f.Action == grid.Advance {
		w.moves++
	}
}

func (r *lockstepRobot) Read(p []byte) (int, error) {
	frame := r.Step()
	r.tally.add(frame)
	return copy(p, frame.AppendLine(nil)), nil
}

type lockstepLine struct{ robot *grid.Robot }

func (l lockstepLine) Write(command []byte) bool { return l.robot.Command(bytes.TrimSpace(command)) }
func (l lockstepLine) Offer([]byte)              {}
func (l lockstepLine) Stop() bool                { return true } // a slow machine is not stale data

func walkUnder(t *testing.T, text string, seed uint64, steps int) walkTally {
	t.Helper()
	cfg, err := config.Parse("reflex.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	world, options, err := grid.ParseURL(cfg.Source.URL, 0)
	if err != nil {
		t.Fatal(err)
	}
	options.Seed = seed
	robot := &lockstepRobot{}
	if robot.Robot, err = grid.NewRobot(world, options); err != nil {
		t.Fatal(err)
	}
	frames, err := sensors.NewLog(robot, cfg.SourceOptions())
	if err != nil {
		t.Fatal(err)
	}
	p, err := pipeline.New(cfg, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	defer p.Horde.Close()
	controller := cfg.ControlPlan().Start(lockstepLine{robot.Robot}, p.Horde.Trained, zap.NewNop())
	defer controller.Close()
	for range steps {
		frame, err := frames.Next()
		if err != nil {
			t.Fatal(err)
		}
		frame.Intervened = controller.Intervening()
		controller.Step(p.Step(frame), time.Now().Add(time.Hour))
	}
	return robot.tally
}

func shippedConfig(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "configs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestLearnedReflexCutsBumps(t *testing.T) {
	const steps = 20_000 // counted from the first, with nothing learned
	learned := shippedConfig(t, "reflex.yaml")
	without, _, _ := strings.Cut(learned, "\ncontrol:")
	reactive := strings.Replace(learned, `when: prediction("bump_ahead") > 0.45`, "when: touch", 1)
	for seed := range uint64(10) {
		plain, touch, reflex := walkUnder(t, without, seed, steps), walkUnder(t, reactive, seed, steps), walkUnder(t, learned, seed, steps)
		t.Logf("seed %d: bumps %d without a reflex, %d on touch, %d on the prediction; moves %d, %d, %d; cells %d, %d, %d", seed,
			plain.bumps, touch.bumps, reflex.bumps, plain.moves, touch.moves, reflex.moves, len(plain.visited), len(touch.visited), len(reflex.visited))
		if reflex.bumps*10 > plain.bumps {
			t.Errorf("seed %d: the reflex cuts bumps by less than 90%%", seed)
		}
		if touch.bumps*2 < plain.bumps {
			t.Errorf("seed %d: reacting to touch is enough, so the test is too easy", seed)
		}
		if reflex.moves*2 < plain.moves {
			t.Errorf("seed %d: the robot avoids bumps by hardly moving", seed)
		}
	}
}
