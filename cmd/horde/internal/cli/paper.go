package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/horde/horde/cmd/horde/internal/plots"
	"github.com/horde/horde/grid"
	"github.com/horde/horde/grid/paper"
)

func newPaperCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "paper",
		Short: "Reproduce the paper on predictive representations",
		Long: `Reproduce Rafols, Ring, Sutton and Tanner, "Using Predictive Representations to Improve
Generalization in Reinforcement Learning" (IJCAI 2005), and learn the predictions that it assumed.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("name an experiment: classes, learn or acquire") },
	}
	cmd.AddCommand(newClassesCommand(), newLearnCommand(), newAcquireCommand())
	return cmd
}

// maxDepth bounds the depth of tests. A map can need thousands, but no table of them could be read.
const maxDepth = 100

func checkCounts(flag string, high int, values ...int) error {
	for _, value := range values {
		if value < 1 || value > high {
			return usagef("--%s is %d; use 1 to %d", flag, value, high)
		}
	}
	return nil
}

// setUnlessGiven gives a flag a default that is only known once the command runs.
func setUnlessGiven[T comparable](cmd *cobra.Command, flag string, setting *T, value T) {
	if !cmd.Flags().Changed(flag) {
		*setting = value
	}
}

var seesNames = []string{paper.TouchOnly: "touch", paper.SeesGoal: "goal"}

func addSeesFlag(cmd *cobra.Command, sees *paper.Observation, standard string) {
	set := func(value string) error {
		index := slices.Index(seesNames, strings.ToLower(value))
		if index < 0 {
			return errors.New("use touch or goal")
		}
		*sees = paper.Observation(index)
		return nil
	}
	cmd.Flags().Func("sees", "`what` a test observes: touch, or goal for both touch and the goal ahead", set)
	if set(standard) == nil {
		cmd.Flag("sees").DefValue = standard
	}
}

// A paperTable prints rows of cells in aligned columns.
type paperTable struct{ *tabwriter.Writer }

func newPaperTable(out io.Writer) paperTable {
	return paperTable{tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)}
}

func (t paperTable) row(cells ...string) { fmt.Fprintln(t, strings.Join(cells, "\t")) }

// paperProgress shows a bar on a terminal, and elsewhere a line now and then.
func paperProgress(total int64, what string) *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(what), progressbar.OptionShowCount(),
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		options = append(options, progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	} else {
		options = append(options, progressbar.OptionThrottle(15*time.Second), progressbar.OptionUseANSICodes(true),
			progressbar.OptionSetWriter(lineEach{os.Stderr}))
	}
	return progressbar.NewOptions64(total, options...)
}

// lineEach turns the redrawings of a progress bar into lines of a log.
type lineEach struct{ io.Writer }

func (l lineEach) Write(p []byte) (int, error) {
	if line := strings.TrimSpace(strings.NewReplacer("\033[0K", "", "\033[2K", "").Replace(string(p))); line != "" {
		fmt.Fprintln(l.Writer, line)
	}
	return len(p), nil
}

// checkImage finds a mistake in an optional image's path before the work begins, and returns its format.
func checkImage(flag string, image *outputFile, others ...string) (string, error) {
	if image.path == "" {
		return "", nil
	}
	format, err := plots.Format(image.path)
	return format, cmp.Or(err, image.check(flag, others...))
}

// writeIfNamed fills an optional output.
func writeIfNamed(file *outputFile, content func(io.Writer) error) error {
	if file.path == "" {
		return nil
	}
	if err := errors.Join(content(file), file.Close()); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "wrote", file.path)
	return nil
}

func addWorldFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "world", "office", strings.Join(grid.WorldNames, ", ")+" or a map `file`")
}
