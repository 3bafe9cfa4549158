package endpoint

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/horde/horde/grid"
	"github.com/horde/horde/internal/simline"
	"github.com/horde/horde/room"
)

// Room is the name of the one world that is not a grid.
const Room = "room"

// A Simulator is a simulated robot whose settings have been checked.
type Simulator struct {
	Map             []string // the rows of a grid world
	Rate            float64  // frames a second; 0 if its reader sets the pace
	NeedsController bool     // it waits for what is written to it

	// Open starts a new robot.
	Open func() (io.ReadWriteCloser, error)
}

// NewSimulator returns the robot of a world. A step in a grid takes the period, if there is one and the
// settings give no rate. The room keeps its own time, as a real robot does.
func NewSimulator(world string, settings url.Values, period time.Duration) (Simulator, error) {
	if strings.EqualFold(world, Room) {
		return roomSimulator(settings)
	}
	return gridSimulator(world, settings, period)
}

func parseSimulator(rawURL string, period time.Duration) (Simulator, error) {
	world, settings, err := simline.ParseURL(rawURL)
	if err != nil {
		return Simulator{}, err
	}
	return NewSimulator(world, settings, period)
}

func roomSimulator(settings url.Values) (Simulator, error) {
	options, err := room.Configure(settings)
	if err != nil {
		return Simulator{}, err
	}
	if options.LockStep {
		options.Rate = 0
	}
	return Simulator{
		Rate: options.Rate, NeedsController: options.LockStep,
		Open: func() (io.ReadWriteCloser, error) { return room.NewConn(options), nil },
	}, nil
}

func gridSimulator(name string, settings url.Values, period time.Duration) (Simulator, error) {
	world, options, err := grid.Configure(name, settings, period)
	if errors.Is(err, grid.ErrNoWorld) {
		return Simulator{}, fmt.Errorf("%w, %s", err, Room) // it ends with a list of the worlds
	}
	if err != nil {
		return Simulator{}, err
	}
	return Simulator{
		Map: world.Rows(), Rate: options.Rate, NeedsController: options.Walk == grid.None,
		Open: func() (io.ReadWriteCloser, error) { return grid.NewConn(world, options) },
	}, nil
}
