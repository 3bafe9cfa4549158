package cli

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/horde/horde/cmd/horde/internal/daemon"
	"github.com/horde/horde/cmd/horde/internal/endpoint"
)

func newRunCommand() *cobra.Command {
	var o daemon.Options
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Learn from a robot, and serve the predictions",
		Long: `Learn from a robot until interrupted, and serve the live page, /metrics and the API.

With no config and no source it runs the demo. With a source alone it probes the robot and learns
with the starter config. SIGHUP reloads the config.`,
		Example: `  horde run
  horde run --source /dev/ttyACM0
  horde run --config robot.yaml --source sim://office`,
		Args: onlyFlags,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, _, err := net.SplitHostPort(o.Listen); o.Listen != "" && err != nil {
				return usagef("--listen is %q; give a host and port, such as 127.0.0.1:4673", o.Listen)
			}
			if o.Source != "" {
				if _, err := endpoint.Check(o.Source); err != nil {
					return usagef("--source: %w", err)
				}
			}
			abortOnCrash()
			reload := make(chan os.Signal, 1)
			signal.Notify(reload, syscall.SIGHUP)
			signal.Ignore(syscall.SIGPIPE) // a closed log must not end the daemon with the robot moving
			o.Reload, o.Log, o.Version = reload, logger(cmd), version()
			o.Guard = guardStarter(cmd).Guard
			o.Started = func(url string) { fmt.Fprintf(cmd.OutOrStdout(), "Live page: %s/\nMetrics:   %[1]s/metrics\n", url) }
			return daemon.Run(cmd.Context(), o)
		},
	}
	addConfigFlag(cmd, &o.Config)
	flags := cmd.Flags()
	flags.StringVar(&o.Source, "source", "", "a serial port, tcp://host:port or sim://office, in place of the config's `url`")
	flags.StringVar(&o.Listen, "listen", "", "serve at this `address` (default 127.0.0.1:4673)")
	flags.StringVar(&o.State, "state", "", "keep what is learned in this `directory` (default: the robot's own; none for the simulator)")
	flags.StringVar(&o.Record, "record", "", "record the frames in this `directory`, for replay")
	return cmd
}
