package cli

import (
	"github.com/spf13/cobra"

	"github.com/horde/horde/cmd/horde/internal/guard"
)

func newGuardCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "guard BYTES",
		Short:  "Stop the robot when the daemon dies; only the daemon starts this",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return guard.Run(args[0], logger(cmd)) },
	}
}

// guardStarter starts guards that log as cmd does.
func guardStarter(cmd *cobra.Command) guard.Starter {
	args := []string{"guard"}
	for _, name := range []string{"log-level", "log-format"} {
		args = append(args, "--"+name, cmd.Flag(name).Value.String())
	}
	return guard.Starter{Args: args, Log: logger(cmd)}
}
