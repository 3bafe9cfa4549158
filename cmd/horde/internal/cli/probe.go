package cli

import (
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/endpoint"
	"github.com/horde/horde/cmd/horde/internal/starter"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/probe"
	"github.com/horde/horde/sensors/record"
)

func newProbeCommand() *cobra.Command {
	var baud int
	var gather time.Duration
	cmd := &cobra.Command{
		Use:   "probe PORT|LOG",
		Short: "Find out what a robot sends, and print a starter config",
		Long: `Listen to a serial port or tcp://host:port, or read a log (- is stdin), and print a commented
config with the baud, format, rate, fields and ranges that were found.

Nothing is sent to a robot that talks. A silent one is asked whether it is a Create or Roomba,
which does not move it.`,
		Example: `  horde probe /dev/ttyACM0 > robot.yaml
  horde probe --for 30s /dev/ttyACM0    drive it about meanwhile, to see its ranges
  horde probe robot.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if baud < 0 || gather <= 0 {
				return usagef("--baud and --for must be positive")
			}
			var config []byte
			var err error
			if isLive(args[0]) {
				config, err = probeRobot(cmd, args[0], baud, gather)
			} else {
				config, err = probeLog(cmd, args[0])
			}
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(config)
			return err
		},
	}
	cmd.Flags().IntVar(&baud, "baud", 0, "the line's speed (default: try the usual ones)")
	cmd.Flags().DurationVar(&gather, "for", probe.DefaultGather, "how long to listen to a robot")
	return cmd
}

// isLive tells a robot from a log. A device that is not plugged in is still a robot.
func isLive(target string) bool {
	info, err := os.Stat(target)
	if err != nil {
		return strings.Contains(target, "://") || strings.HasPrefix(target, "/dev/")
	}
	return info.Mode()&fs.ModeCharDevice != 0
}

func probeRobot(cmd *cobra.Command, url string, baud int, gather time.Duration) ([]byte, error) {
	o := sensors.Options{URL: url, Baud: baud, Connect: endpoint.Connect(url, probe.AssumedPeriod), Logger: logger(cmd)}
	o.Logger.Info("Listening to find out what the robot sends", zap.String("source", url))
	report, err := probe.Listen(cmd.Context(), o, probe.Patience{Gather: gather})
	if err != nil {
		return nil, err
	}
	return starter.Write(report), nil
}

func probeLog(cmd *cobra.Command, path string) ([]byte, error) {
	name, in := "stdin", cmd.InOrStdin()
	if path != "-" {
		file, err := record.OpenLog(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		name, in = path, file
	}
	config, _, err := starter.ForLog(name, in)
	return config, err
}
