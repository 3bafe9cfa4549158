package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/horde/horde/cmd/horde/internal/checkpoint"
	"github.com/horde/horde/cmd/horde/internal/reliance"
)

func newStateCommand() *cobra.Command {
	var export string
	var listGVFs bool
	cmd := &cobra.Command{
		Use:   "state [DIR|FILE]",
		Short: "Describe checkpoints, or export their weights for NumPy",
		Long: `Verify and describe the checkpoints in a state directory, or one checkpoint file.
With no argument, those of every robot that has run with the default directory.

It is safe while the daemon runs. The exit status is 1 if a checkpoint in use is damaged.`,
		Example: `  horde state
  horde state /var/lib/horde --gvfs
  horde state DIR --export weights.npz    numpy.load gives weights, names and steps`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if export != "" && filepath.Ext(export) != ".npz" {
				return usagef("--export writes a NumPy archive; end its name in .npz")
			}
			places, err := findState(args)
			if err != nil {
				return err
			}
			if export == "" && !listGVFs {
				return describeState(cmd.OutOrStdout(), places)
			}
			if len(places) > 1 {
				return usagef("there are %d robots; name one of the directories that `horde state` lists", len(places))
			}
			file, err := places[0].newest()
			if err != nil {
				return err
			}
			defer file.Close()
			if listGVFs {
				err = describeAnswers(cmd.OutOrStdout(), file)
			}
			if export != "" && err == nil {
				err = exportWeights(cmd.ErrOrStderr(), file, export)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&export, "export", "", "write the newest checkpoint's weights to this .npz `file`")
	cmd.Flags().BoolVar(&listGVFs, "gvfs", false, "list the newest checkpoint's GVFs")
	return cmd
}

// A statePlace is a directory and some checkpoints in it.
type statePlace struct {
	title   string
	entries []checkpoint.Entry
}

func findState(args []string) (places []statePlace, err error) {
	var path string
	if len(args) > 0 {
		path = args[0]
		if info, err := os.Stat(path); err != nil {
			return nil, err
		} else if !info.IsDir() {
			return []statePlace{{filepath.Dir(path), []checkpoint.Entry{{Path: path, Role: checkpoint.RoleOf(path)}}}}, nil
		}
	} else if path, err = checkpoint.Root(); err != nil {
		return nil, err
	}

	entries, err := checkpoint.List(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	places = append(places, statePlace{path, entries})
	for _, home := range checkpoint.Homes(path) {
		if entries, err = checkpoint.List(home.Dir); err != nil {
			return nil, err
		}
		title := fmt.Sprintf("%s: the robot on %s with %s", home.Dir, home.Robot.Port, cmp.Or(home.Robot.Config, "a starter config"))
		places = append(places, statePlace{title, entries})
	}
	if places = slices.DeleteFunc(places, func(p statePlace) bool { return len(p.entries) == 0 }); len(places) == 0 {
		return nil, fmt.Errorf("no checkpoint in %s", path)
	}
	return places, nil
}

// newest opens the current checkpoint of the features used last, or else the first that there is.
// If that is damaged it does not quietly take an older one.
func (p statePlace) newest() (*checkpoint.File, error) {
	entries := slices.DeleteFunc(slices.Clone(p.entries), func(e checkpoint.Entry) bool { return e.Role == checkpoint.SetAside || e.Role == checkpoint.Experience })
	newest, saved := append(entries, p.entries...)[0].Path, time.Time{}
	for _, entry := range entries {
		if info, err := os.Stat(entry.Path); err == nil && entry.Role == checkpoint.Current && !info.ModTime().Before(saved) {
			newest, saved = entry.Path, info.ModTime()
		}
	}
	return checkpoint.OpenFile(newest)
}

func describeState(out io.Writer, places []statePlace) error {
	var problems []error
	for i, place := range places {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, place.title)
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "  FILE\tROLE\tSAVED\tSTEPS\tGVFS\tFEATURES\tSIZE\tFORMAT")
		for _, entry := range place.entries {
			f, err := checkpoint.OpenFile(entry.Path)
			if errors.Is(err, os.ErrNotExist) { // the daemon has just renamed it
				continue
			}
			fmt.Fprintf(table, "  %s\t%s\t", filepath.Base(entry.Path), cmp.Or(entry.Role, "-"))
			if err != nil {
				fmt.Fprintln(table, "unusable")
				if entry.Role != checkpoint.SetAside || len(place.entries) == 1 {
					problems = append(problems, err)
				}
				continue
			}
			counts := fmt.Sprintf("%d\t%d", f.Count, f.FeatureCount)
			if f.FeatureCount == 0 { // experience
				counts = "-\t-"
			}
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%d\n", f.Saved.Local().Format(time.DateTime), f.Steps, counts, humanize.Bytes(uint64(f.Size)), f.Version)
			f.Close()
		}
		describeReliance(table, place)
		problems = append(problems, table.Flush())
	}
	return errors.Join(problems...)
}

// describeReliance goes by the newest checkpoint. If that cannot be read, the table above has said so.
func describeReliance(out io.Writer, place statePlace) {
	const mostQuestions = 30
	f, err := place.newest()
	if err != nil {
		return
	}
	defer f.Close()
	var table reliance.Table
	for answer := range f.Answers() {
		question, _, _ := strings.Cut(answer.Name, "/")
		table.Add(question, answer.Reliance())
	}
	if !table.Empty() {
		fmt.Fprintln(out)
		table.Write(out, "  ", mostQuestions)
	}
}

func describeAnswers(out io.Writer, f *checkpoint.File) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "GVF\tNONZERO WEIGHTS\tLARGEST\tARRAYS\tRELIES ON")
	for answer := range f.Answers() {
		nonzero, largest := 0, 0.0
		for _, weight := range checkpoint.Values(answer, "weights") {
			if weight != 0 {
				nonzero, largest = nonzero+1, max(largest, math.Abs(float64(weight)))
			}
		}
		var arrays []string
		for _, array := range answer.Arrays {
			arrays = append(arrays, array.Name)
		}
		fmt.Fprintf(table, "%s\t%d\t%.4g\t%s\t%s\n", answer.Name, nonzero, largest, strings.Join(arrays, " "), reliance.Text(answer.Reliance()))
	}
	return errors.Join(f.Err(), table.Flush())
}

func exportWeights(progress io.Writer, f *checkpoint.File, path string) error {
	out, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o644), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer out.Cleanup() //nolint:errcheck // only tidies up after another error
	if err := f.Export(out); err != nil {
		return err
	}
	if err := out.CloseAtomicallyReplace(); err != nil {
		return err
	}
	fmt.Fprintf(progress, "Wrote %d GVFs by %d features, from %s at step %d, to %s\n", f.Count, f.FeatureCount, f.Path, f.Steps, path)
	return nil
}
