// Package daemon joins a source, the pipeline and everything that follows from a step: control, the
// board that metrics and the page read, the recording and checkpoints.
//
// One goroutine, the loop, owns the learner. Reloads and checkpoints reach it between steps, and nothing
// that it calls in a step waits for a line, a disk or a client.
package daemon

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/checkpoint"
	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/cmd/horde/internal/pipeline"
	"github.com/horde/horde/cmd/horde/internal/reflex"
	"github.com/horde/horde/cmd/horde/internal/web"
	"github.com/horde/horde/horde"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/record"
)

// Options are the command line. Those that are set overrule the config, also after a reload.
type Options struct {
	Config string // a path; with none, the starter config of Source, or else the demo
	Source string
	Listen string
	State  string
	Record string

	Version string
	Log     *zap.Logger
	Reload  <-chan os.Signal
	Guard   sensors.Guard
	Started func(url string) // called once, when the page is up
}

type daemon struct {
	Options
	board *live.Board
	store *checkpoint.Store
	link  link
	// starter is what a probe wrote, if there is no config.
	starter *starterText

	reloading sync.WaitGroup // a reload that is being prepared uses the store

	// A reload replaces these.
	pipeline   *pipeline.Pipeline
	controller atomic.Pointer[reflex.Controller]
	recorder   *record.Recorder // may be nil
}

// Run learns until ctx ends, then stops the robot and saves what was learned.
func Run(ctx context.Context, o Options) error {
	d := &daemon{Options: o, board: live.NewBoard(), link: link{guard: o.Guard}}
	cfg, err := d.firstConfig(ctx)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil //nolint:nilerr // stopped while probing
	case err != nil:
		return err
	}
	server, err := web.Listen(d.board, web.Options{
		Address: cfg.Export.Listen, WebConfig: cfg.Export.WebConfig, Hosts: cfg.Export.Hosts,
		Log: d.Log, Collectors: []prometheus.Collector{collector{d}},
	})
	if err != nil {
		return errors.Join(err, d.store.Close(nil))
	}
	if err := d.start(cfg); err != nil {
		return errors.Join(err, server.Close(), d.store.Close(nil))
	}

	ctx, fail := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		defer fail()
		served <- server.Serve(ctx)
	}()
	d.Started(server.URL())
	d.loop(ctx)
	d.reloading.Wait()

	if d.recorder != nil {
		d.recorder.Close()
	}
	return errors.Join(d.store.Close(d.pipeline.Horde), <-served)
}

// start opens the source last, so that no frames pile up while a large horde is restored.
func (d *daemon) start(cfg *runConfig) (err error) {
	if d.pipeline, err = pipeline.New(cfg.Config, d.Log); err != nil {
		return err
	}
	d.pipeline.TightenHeap()
	if err := d.store.Restore(d.pipeline.Horde); err != nil {
		return err
	}
	if err := d.startRecording(); err != nil {
		return err
	}
	if err := d.link.open(cfg.source, d.Log); err != nil {
		if d.recorder != nil {
			d.recorder.Close()
		}
		return err
	}
	d.board.WatchSource(d.link.health)
	d.controller.Store(cfg.ControlPlan().Start(d.link.source, d.pipeline.Horde.Trained, d.Log))
	d.show(cfg)
	return nil
}

func (d *daemon) startRecording() (err error) {
	cfg := d.pipeline.Config
	if d.recorder = nil; cfg.Record.Dir == "" {
		return nil
	}
	d.recorder, err = record.New(record.Options{
		Dir: cfg.Record.Dir, MaxBytes: int64(cfg.Record.MaxSize), Period: cfg.Source.Period,
		Sensors: cfg.Sensors.Fields().Names(), Actions: cfg.Actions,
		Log: d.Log, Report: func(err error) { d.board.Report(live.Recording, err) },
	})
	return err
}

func (d *daemon) show(cfg *runConfig) {
	notice := d.board.Show(d.pipeline.Horde, live.Setup{
		Sensors: cfg.Spec.Sensors, Actions: cfg.Actions, Period: cfg.Source.Period,
		Source: cfg.source.URL, World: cfg.world, Export: cfg.Export.Selection,
	})
	d.board.Beat()
	d.Log.Info("Learning", zap.String("config", cfg.File), zap.String("source", cfg.source.URL),
		zap.Int("gvfs", cfg.Size.GVFs), zap.Int("features", cfg.Size.Features), zap.String("kernels", horde.InstructionSet()))
	if notice != "" {
		d.Log.Warn(notice)
	}
	if sent := cfg.ControlPlan().Describe(); sent != "" {
		d.Log.Info("Sending the robot " + sent)
	}
}

func (d *daemon) loop(ctx context.Context) {
	manager := newServiceManager(d.Log)
	heartbeat := time.NewTicker(manager.beatInterval())
	defer heartbeat.Stop()
	defer func() { // also on a panic: the robot must stop
		d.controller.Load().Close()
		d.link.close()
		manager.stopping()
	}()
	manager.ready()

	// A signal that comes during a reload waits for its turn.
	reload, prepared := d.Reload, make(chan successor, 1)
	for {
		select {
		case <-d.link.source.Ready():
			if frame := d.link.source.Poll(); frame != nil {
				d.step(frame)
			}
		case <-heartbeat.C:
			d.board.Beat()
			d.store.Tick(d.pipeline.Horde)
			manager.alive()
		case <-reload:
			manager.reloading()
			reload = nil
			running, learned, awaitSave := d.pipeline.Config, d.pipeline.Horde.Memory(), d.store.Pause()
			d.reloading.Go(func() {
				awaitSave()
				prepared <- d.prepare(running, learned)
			})
		case next := <-prepared:
			d.finishReload(next)
			d.store.Resume()
			reload = d.Reload
			manager.ready()
		case <-ctx.Done():
			d.Log.Info("Stopping")
			return
		}
	}
}

// step serves the robot first, then those who watch, then the disk.
func (d *daemon) step(frame *sensors.Frame) {
	start, controller := time.Now(), d.controller.Load()
	controller.Connected(frame.Connection)
	if cfg := d.pipeline.Config; cfg.Behavior.Drive && cfg.Source.Action == "" && !frame.Passive {
		frame.Action = controller.Sent(frame.Arrived)
	}
	frame.Intervened = controller.Intervening()
	d.board.Begin()
	if in := d.pipeline.Step(frame); in != nil {
		controller.Distrust(d.pipeline.Outage())
		controller.Step(in, frame.Arrived)
		d.board.Publish(live.Step{Readings: in.Readings, Action: in.Action, Gap: frame.Gap, Outage: d.pipeline.Outage(), Arrived: frame.Arrived, Took: time.Since(start)})
	} else {
		d.link.refused.Add(1)
	}
	if d.recorder != nil {
		d.recorder.Write(frame)
	}
	d.store.Tick(d.pipeline.Horde)
}
