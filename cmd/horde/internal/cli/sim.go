package cli

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/endpoint"
	"github.com/horde/horde/grid"
	"github.com/horde/horde/grid/terminal"
	"github.com/horde/horde/room"
)

func newSimCommand() *cobra.Command {
	var worldName, link string
	var toStdout bool
	settings := url.Values{}
	cmd := &cobra.Command{
		Use:   "sim",
		Short: "Put a simulated robot on a pseudo-terminal",
		Long: `Put a simulated robot on a pseudo-terminal, and print the path to open.

The robot sends a line for each step. In a grid world it obeys the lines advance, left, right, stop
and go. In the room it has wheels and range finders, and obeys veer, stop and go.`,
		Example: `  horde sim --link /tmp/robot                   then: horde run --source /tmp/robot
  horde sim --world cross --slip 0.1 --rate 500
  horde sim --world room --park 3000-6000
  horde sim --steps 100000 --stdout > walk.log  a log to replay`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if toStdout && link != "" {
				return usagef("--stdout makes no terminal for --link to point at; use one or the other")
			}
			if toStdout && settings.Has("steps") && !settings.Has("rate") {
				settings.Set("rate", "0")
			}
			simulator, err := endpoint.NewSimulator(worldName, settings, 0)
			if err != nil {
				return usage(err)
			}
			if toStdout && simulator.NeedsController {
				return usagef("--stdout takes no commands, and with --walk none or --lockstep the robot waits for them")
			}
			robot, err := simulator.Open()
			if err != nil {
				return err
			}
			if toStdout {
				return printFrames(cmd, robot)
			}
			return terminal.Serve(cmd.Context(), robot, terminal.Options{
				Link: link,
				Wait: simulator.Rate == 0,
				Ready: func(path string) {
					logger(cmd).Info("the robot is on the port", zap.String("port", path), zap.String("world", worldName), zap.Float64("rate", simulator.Rate))
					fmt.Fprintln(cmd.OutOrStdout(), path)
				},
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&worldName, "world", "office", endpoint.Room+", or a grid world: "+strings.Join(grid.WorldNames, ", ")+" or a map `file`")
	flags.StringVar(&link, "link", "", "keep a symbolic link to the terminal at this `path`")
	flags.BoolVar(&toStdout, "stdout", false, "write the frames to stdout instead; with --steps, at full speed")
	// The world may come last on the command line, so the settings are checked later.
	setting := func(name string) func(string) error {
		return func(value string) error {
			settings.Add(name, value)
			return nil
		}
	}
	for _, flag := range []struct{ name, help string }{
		{"rate", fmt.Sprintf("frames a second, in `Hz`; 0 is as fast as they are read (default %d)", grid.DefaultRate)},
		{"seed", "the `number` that decides the walk, slips and noise"},
		{"slip", "grid: the `chance` that an action has no effect"},
		{"noise", "grid: the `chance` that each of touch, bump and goal is wrong"},
		{"walk", "grid: the `name` of what the robot does with no command: random (default), forward, roam or none"},
		{"delay", "grid: `steps` by which commands take effect late"},
		{"steps", "end after this many `frames`"},
		{"wall", "grid: put up or take down the wall at a place after so many frames: `X,Y@FRAMES`"},
		{"jam", "jam a sensor at a reading after so many frames: `SENSOR:READING@FRAMES`"},
		{"dropout", fmt.Sprintf("room: the `share` of range readings that are lost (default %v)", room.DefaultDropout)},
		{"park", "room: stand still between these frames: `FROM-TO`"},
	} {
		flags.Func(flag.name, flag.help, setting(flag.name))
	}
	flags.BoolFunc("lockstep", "room: send a frame for each line of predictions, in place of --rate", setting("lockstep"))
	return cmd
}

func printFrames(cmd *cobra.Command, robot io.ReadCloser) error {
	defer context.AfterFunc(cmd.Context(), func() { robot.Close() })()
	if _, err := io.Copy(cmd.OutOrStdout(), robot); cmd.Context().Err() == nil {
		return err
	}
	return nil
}
