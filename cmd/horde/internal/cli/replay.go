package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"golang.org/x/term"

	"github.com/horde/horde/cmd/horde/internal/checkpoint"
	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/cmd/horde/internal/daemon"
	"github.com/horde/horde/cmd/horde/internal/pipeline"
	"github.com/horde/horde/cmd/horde/internal/plots"
	"github.com/horde/horde/cmd/horde/internal/replay"
	"github.com/horde/horde/cmd/horde/internal/starter"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/record"
)

type replayCommand struct {
	config, state string
	threads       int
	out, plot     outputFile
	plotFormat    string
	plotGVFs      []string
	json          bool
}

func newReplayCommand() *cobra.Command {
	var r replayCommand
	cmd := &cobra.Command{
		Use:   "replay LOG",
		Short: "Learn from a log at full speed, and say how well",
		Long: `Run the daemon's pipeline over a log, a recording's directory or stdin (-), and print how the
predictions compare with what then happened. Without a config it uses what probe would write.`,
		Example: `  horde replay robot.csv
  horde replay robot.csv --config robot.yaml --out predictions.csv --plot predictions.png
  horde sim --steps 100000 --stdout | horde replay - --config configs/demo.yaml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one log, or - for stdin")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return r.run(cmd, args[0]) },
	}
	addConfigFlag(cmd, &r.config)
	flags := cmd.Flags()
	flags.StringVar(&r.out.path, "out", "", "write every prediction and warning to this CSV `file`; - is stdout")
	flags.StringVar(&r.state, "state", "", "continue from this `directory`, and save there at the end")
	flags.IntVar(&r.threads, "threads", 0, "use at most this many threads (default: as many as pay)")
	flags.BoolVar(&r.json, "json", false, "print the summary as JSON, with every GVF")
	flags.StringVar(&r.plot.path, "plot", "", "draw predictions against returns in this PNG or SVG `file`")
	flags.StringArrayVar(&r.plotGVFs, "plot-gvf", nil, "plot the GVF of this `name`; may be repeated (default: some from best to worst)")
	return cmd
}

func (r *replayCommand) validate(logPath string) (err error) {
	switch {
	case filepath.Ext(logPath) == ".yaml" || filepath.Ext(logPath) == ".yml":
		return fmt.Errorf("%s is a config, not a log; use horde replay LOG --config %[1]s", logPath)
	case r.threads < 0:
		return errors.New("--threads must be positive")
	case r.json && r.out.path == "-":
		return errors.New("--json and --out - both want stdout; give --out a file")
	case r.plot.path != "":
		if r.plotFormat, err = plots.Format(r.plot.path); err != nil {
			return err
		}
	case len(r.plotGVFs) > 0:
		return errors.New("--plot-gvf needs --plot, to name the file")
	}
	return errors.Join(r.out.check("--out", logPath, r.config), r.plot.check("--plot", logPath, r.config, r.out.path))
}

func (r *replayCommand) run(cmd *cobra.Command, logPath string) error {
	if err := r.validate(logPath); err != nil {
		return usage(err)
	}
	if r.threads > 0 { // the collector too
		runtime.GOMAXPROCS(min(r.threads, runtime.GOMAXPROCS(0)))
	}
	name, file, err := openLog(logPath)
	if err != nil {
		return err
	}
	defer file.Close()
	store, err := checkpoint.Open(checkpoint.Options{Dir: r.state, Log: logger(cmd)})
	if err != nil {
		return err
	}
	in, progress := withProgress(file)
	job, err := r.prepare(cmd, name, in, store)
	var summary *replay.Summary
	if err == nil {
		summary, err = job.Run(cmd.Context())
		err = cmp.Or(err, r.out.Close())
	}
	_ = progress.Clear() // only cosmetic
	if err != nil {
		// Nothing is saved, so that trying again does not learn the log's first part twice.
		return errors.Join(err, store.Close(nil))
	}
	// Printing comes last, as a reader that leaves early ends the process.
	return errors.Join(store.Close(job.Pipeline.Horde), r.draw(job.Tail, summary), r.print(cmd, summary))
}

func (r *replayCommand) prepare(cmd *cobra.Command, name string, in io.Reader, store *checkpoint.Store) (job replay.Replay, err error) {
	var cfg *config.Config
	if r.config != "" {
		cfg, err = config.Load(r.config)
	} else {
		var text []byte
		if text, in, err = starter.ForLog(name, in); err == nil {
			cfg, err = starterConfig(text, store, logger(cmd))
		}
	}
	if err != nil {
		return job, err
	}
	cfg.Spec.Threads = cmp.Or(r.threads, cfg.Spec.Threads)

	job.Name = name
	if r.plot.path != "" {
		if job.Tail, err = replay.NewTail(cfg.Spec.GVFs, r.plotGVFs); err != nil {
			return job, usagef("--plot-gvf: %w", err)
		}
	}
	if r.out.path != "" {
		job.Table = replay.NewTable(&r.out, cfg.Spec.GVFs, cfg.Spec.Warnings...)
	}
	options := cfg.SourceOptions()
	options.Logger = logger(cmd)
	if job.Log, err = sensors.NewLog(in, options); err != nil {
		return job, err
	}
	if job.Pipeline, err = pipeline.New(cfg, logger(cmd)); err != nil {
		return job, err
	}
	job.Pipeline.TightenHeap()
	return job, store.Restore(job.Pipeline.Horde)
}

// starterConfig prefers the starter config that the state was learned with, if it has the same sensors.
func starterConfig(text []byte, store *checkpoint.Store, log *zap.Logger) (*config.Config, error) {
	fresh, err := config.Parse(daemon.StarterName, text)
	if err != nil {
		return nil, err
	}
	text = store.Starter(fresh.Sensors.Fields().Names(), text)
	if starter.GuessesPeriod(text) {
		log.Warn("Nothing in the log tells the time, so the period is a guess and every horizon may be off. "+
			"Save the output of `horde probe LOG`, correct source.period, and give it to --config", zap.Duration("period", fresh.Source.Period))
	}
	return config.Parse(daemon.StarterName, text)
}

func (r *replayCommand) print(cmd *cobra.Command, summary *replay.Summary) error {
	switch {
	case r.json:
		return summary.WriteJSON(cmd.OutOrStdout())
	case r.out.path == "-":
		return summary.WriteText(cmd.ErrOrStderr())
	}
	return summary.WriteText(cmd.OutOrStdout())
}

func (r *replayCommand) draw(tail *replay.Tail, summary *replay.Summary) error {
	if tail == nil {
		return nil
	}
	err := plots.Write(&r.plot, r.plotFormat, tail.Panels(summary))
	return cmp.Or(err, r.plot.Close())
}

func openLog(path string) (name string, log io.ReadCloser, err error) {
	if path == "-" {
		return "stdin", os.Stdin, nil
	}
	log, err = record.OpenLog(path)
	return path, log, err
}

// withProgress shows on a terminal how much of the log has been read.
func withProgress(log io.Reader) (io.Reader, *progressbar.ProgressBar) {
	size := int64(-1)
	if file, ok := log.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			size = info.Size()
		}
	}
	bar := progressbar.NewOptions64(size,
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(200*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionClearOnFinish())
	return io.TeeReader(log, bar), bar
}
