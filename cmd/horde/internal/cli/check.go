package cli

import (
	"cmp"
	"fmt"
	"math"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/cmd/horde/internal/endpoint"
	"github.com/horde/horde/cmd/horde/internal/metrics"
	"github.com/horde/horde/cmd/horde/internal/pipeline"
	"github.com/horde/horde/horde"
)

func newCheckCommand() *cobra.Command {
	var path string
	var list bool
	cmd := &cobra.Command{
		Use:   "check --config FILE",
		Short: "Validate a config, and measure what it costs",
		Long: `Validate a config, and print its GVFs, features, memory, series, and the time of a step on this
machine against the period. It does not touch the robot.`,
		Args: onlyFlags,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(path)
			if err != nil {
				return err
			}
			if cfg.Source.URL != "" {
				if _, err := endpoint.Check(cfg.Source.URL); err != nil {
					return cfg.Errorf("source.url", "%w", err)
				}
			}
			if list {
				return listGVFs(cmd, cfg.Spec.GVFs)
			}
			p, err := pipeline.New(cfg, zap.NewNop())
			if err != nil {
				return err
			}
			defer p.Horde.Close()
			return printCosts(cmd, cfg, p.Time(cmd.Context()))
		},
	}
	addConfigFlag(cmd, &path)
	_ = cmd.MarkFlagRequired("config") // fails only for a flag that does not exist
	cmd.Flags().BoolVar(&list, "list", false, "print the name of every GVF instead")
	return cmd
}

func listGVFs(cmd *cobra.Command, gvfs []horde.GVF) error {
	var names []byte
	for i := range gvfs {
		names = append(append(names, gvfs[i].Name...), '\n')
	}
	_, err := cmd.OutOrStdout().Write(names)
	return err
}

func printCosts(cmd *cobra.Command, cfg *config.Config, timing pipeline.Timing) error {
	comma := func(n int) string { return humanize.Comma(int64(n)) }
	size, plan := cfg.Size, cfg.Export.Selection.Plan(cfg.Spec.GVFs)
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s is valid.\n", cfg.File)
	fmt.Fprintf(w, "GVFs\t%s\n", comma(size.GVFs))
	fmt.Fprintf(w, "Features\t%s, of which %s are active\n", comma(size.Features), comma(size.Active))
	fmt.Fprintf(w, "Experience\t%s\n", experienceText(size.Experience, cfg.Source.Period))
	fmt.Fprintf(w, "Memory\t%s of %s\n", humanize.IBytes(uint64(size.Bytes)), humanize.IBytes(uint64(cfg.Spec.MaxBytes)))
	series := metrics.Series(plan, len(cfg.Sensors)) + metrics.WarningSeries(len(cfg.Warnings))
	fmt.Fprintf(w, "Series\tabout %s, of which %s are predictions\n", comma(series), comma(len(plan.Predictions)))
	for _, warning := range cfg.Spec.Warnings {
		warning = warning.WithDefaults()
		fmt.Fprintf(w, "Warns\t%s: of %q within %v, at least %v before %.4g%% of the events\n",
			warning.Name, warning.Of, warning.Within, warning.Lead, 100*warning.Catch)
	}
	fmt.Fprintf(w, "Sends\t%s\n", cmp.Or(cfg.ControlPlan().Describe(), "nothing to the robot"))

	period := cfg.Source.Period
	step := fmt.Sprintf("%v (p99 %v) on random readings, with %s kernels", threeFigures(timing.Mean), threeFigures(timing.P99), horde.InstructionSet())
	switch {
	case timing.Mean == 0:
		step = "not measured: random readings gave no usable frame"
	case period > 0:
		step += fmt.Sprintf(": %.1f%% of the %v period", max(100*timing.Mean.Seconds()/period.Seconds(), 0.1), period)
	}
	fmt.Fprintf(w, "Step time\t%s\n", step)
	if period > 0 && timing.Mean > period {
		fmt.Fprintln(w, "Warning: a step takes longer than the period, so a live run may skip frames. Use fewer GVFs or features, or a longer period.")
	}
	if plan.Notice != "" {
		fmt.Fprintf(w, "Warning: %s.\n", plan.Notice)
	}
	return w.Flush()
}

func experienceText(frames int, period time.Duration) string {
	switch {
	case frames == 0:
		return "none is kept"
	case period == 0:
		return humanize.Comma(int64(frames)) + " frames"
	}
	return fmt.Sprintf("%s frames, or %v before any is thinned out", humanize.Comma(int64(frames)), (time.Duration(frames) * period).Round(time.Second))
}

func threeFigures(d time.Duration) time.Duration {
	return d.Round(time.Duration(math.Pow10(int(math.Log10(float64(max(d, 100)))) - 2)))
}
