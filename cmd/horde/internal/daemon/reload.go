package daemon

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/cmd/horde/internal/endpoint"
	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/cmd/horde/internal/pipeline"
	"github.com/horde/horde/horde"
)

// A successor is a new config and its horde, or why there is none.
type successor struct {
	cfg      *runConfig
	pipeline *pipeline.Pipeline
	err      error
}

// prepare does the slow part of a reload while the loop goes on publishing the old answers.
func (d *daemon) prepare(running *config.Config, learned *horde.Memory) (next successor) {
	if next.cfg, next.err = d.load(); next.err != nil {
		return next
	}
	if next.err = checkSuccession(running, next.cfg.Config); next.err != nil {
		return next
	}
	next.pipeline, next.err = pipeline.New(next.cfg.Config, d.Log)
	if next.err != nil {
		return next
	}
	next.err = d.store.Prepare(learned, next.pipeline.Horde)
	if next.err != nil {
		next.pipeline.Horde.Close()
	}
	return next
}

// checkSuccession refuses changes that a reload cannot make, so that none is silently ignored.
func checkSuccession(old, next *config.Config) error {
	for _, fixed := range []struct {
		key     string
		changed bool
	}{
		{"export.listen", old.Export.Listen != next.Export.Listen},
		{"export.web_config", old.Export.WebConfig != next.Export.WebConfig},
		{"export.hosts", !slices.Equal(old.Export.Hosts, next.Export.Hosts)},
		{"state", old.State != next.State},
	} {
		if fixed.changed {
			return next.Errorf(fixed.key, "changing this takes a restart")
		}
	}
	if endpoint.Simulated(old.Source.URL) != endpoint.Simulated(next.Source.URL) {
		return next.Errorf("source.url", "changing between the simulator and a robot takes a restart, so that what they learn stays apart")
	}
	if both, limit := old.Size.Bytes+next.Size.Bytes, next.Spec.MaxBytes; both > limit {
		return fmt.Errorf("a reload holds both hordes at once, which takes %s of the %s that there is; restart instead",
			humanize.IBytes(uint64(both)), humanize.IBytes(uint64(limit)))
	}
	return nil
}

func (d *daemon) finishReload(next successor) {
	err := next.err
	if err == nil {
		err = d.adopt(next)
	}
	d.board.Report(live.Reload, err)
	if err != nil {
		d.Log.Error("Reload failed; the old config is still running", zap.Error(err))
		return
	}
	d.Log.Info("Reloaded")
}

// adopt puts the successor in charge, between two steps. After an error nothing has changed.
func (d *daemon) adopt(next successor) error {
	old := d.pipeline
	if err := d.store.Reload(old.Horde, next.pipeline.Horde); err != nil {
		next.pipeline.Horde.Close()
		return err
	}
	d.pipeline = next.pipeline

	if err := d.link.open(next.cfg.source, d.Log); err != nil {
		panic(fmt.Errorf("a source that passed its checks cannot be opened: %w", err))
	}
	controller := next.cfg.ControlPlan().Start(d.link.source, d.pipeline.Horde.Trained, d.Log)
	d.controller.Swap(controller).HandOver(controller)

	// The new horde begins after a gap, as a new recording does.
	if d.recorder != nil {
		d.recorder.Close()
	}
	if err := d.startRecording(); err != nil {
		d.board.Report(live.Recording, err)
		d.Log.Error("Cannot record; learning goes on", zap.Error(err))
	}
	d.show(next.cfg)
	old.Horde.Close()
	return nil
}
