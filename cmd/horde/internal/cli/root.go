// Package cli holds the commands, a file each. They turn flags into calls and results into text:
// results go to stdout, logs and progress to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/horde/horde/cmd/horde/internal/config"
)

func commands() []*cobra.Command {
	return []*cobra.Command{
		newRunCommand(),
		newCheckCommand(),
		newReplayCommand(),
		newPaperCommand(),
		newBenchCommand(),
		newSimCommand(),
		newStateCommand(),
		newVersionCommand(),
		newPortsCommand(),
		newProbeCommand(),
		newGuardCommand(),
	}
}

const (
	exitFailure = 1
	exitUsage   = 2
)

// A usageError is a mistake in the command line or the config, as opposed to a failure of the job.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usage marks err so that the program exits with status 2. It keeps nil.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

// Main runs the command line and returns the exit status. SIGINT or SIGTERM cancels the command's
// context; a second one ends the process at once.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	root := newRootCommand()
	started := false
	noteStart(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "horde:", err)
	switch {
	case !started:
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
		return exitUsage
	case errors.As(err, new(usageError)), errors.As(err, new(*config.Error)):
		return exitUsage
	}
	return exitFailure
}

// noteStart sets *started when any command's own code begins. Cobra's errors have no type, but all
// that come before that point are about the command line.
func noteStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		noteStart(sub, started)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "horde",
		Short: "Learn thousands of predictions about a robot's sensors in real time",
		Example: `  horde run                          the demo, on a simulated robot
  horde run --source /dev/ttyACM0    learn from a real one
  horde replay robot.csv             learn from a log`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addLogging(root)
	root.AddCommand(commands()...)
	return root
}

func addConfigFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "config", "c", "", "the YAML config `file`")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml") // fails only for a flag that does not exist
}

// onlyFlags is cobra.NoArgs for a command that people are likely to give a config's name.
func onlyFlags(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%q needs a flag before it, such as --config", args[0])
	}
	return nil
}
