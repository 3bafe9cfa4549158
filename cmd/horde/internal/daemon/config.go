package daemon

import (
	"cmp"
	"context"

	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/checkpoint"
	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/cmd/horde/internal/endpoint"
	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/cmd/horde/internal/starter"
	"github.com/horde/horde/configs"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/probe"
)

// StarterName stands for the file in messages about a config that a probe wrote.
const StarterName = "the starter config"

// A runConfig is a config with the command line applied.
type runConfig struct {
	*config.Config
	source sensors.Options
	world  []string // a simulated robot's map
}

type starterText struct {
	text    []byte
	sensors []string
	baud    int
}

// firstConfig finds the config and opens the store, which the starter config is kept in.
func (d *daemon) firstConfig(ctx context.Context) (cfg *runConfig, err error) {
	if d.Config == "" && d.Source != "" {
		cfg, err = d.probe(ctx)
	} else {
		cfg, err = d.load()
	}
	if err != nil {
		return nil, err
	}
	options := checkpoint.Options{
		Dir: cfg.State.Dir, Interval: cfg.State.Interval,
		Log: d.Log, Report: func(err error) { d.board.Report(live.Checkpoint, err) },
	}
	if !cfg.State.Off && !endpoint.Simulated(cfg.Source.URL) {
		options.Robot = &checkpoint.Robot{Config: d.Config, Port: cfg.Source.URL, PortFromConfig: d.Source == "", Sensors: cfg.Sensors.Fields().Names()}
	}
	if d.store, err = checkpoint.Open(options); err != nil || d.starter == nil {
		return cfg, err
	}
	if cfg, err = d.load(); err != nil {
		_ = d.store.Close(nil) // with nothing to save it cannot fail
	}
	return cfg, err
}

func (d *daemon) probe(ctx context.Context) (*runConfig, error) {
	d.Log.Info("There is no config, so listening to find out what the robot sends", zap.String("source", d.Source))
	text, err := starter.ForSource(ctx, sensors.Options{URL: d.Source, Connect: endpoint.Connect(d.Source, probe.AssumedPeriod), Logger: d.Log})
	if err != nil {
		return nil, err
	}
	cfg, err := config.Parse(StarterName, text)
	if err != nil {
		return nil, err
	}
	d.starter = &starterText{text, cfg.Sensors.Fields().Names(), cfg.Source.Baud}
	return d.overrule(cfg)
}

func (d *daemon) load() (_ *runConfig, err error) {
	var cfg *config.Config
	switch {
	case d.Config != "":
		cfg, err = config.Load(d.Config)
	case d.starter != nil:
		cfg, err = config.Parse(StarterName, d.store.Starter(d.starter.sensors, d.starter.text))
	default:
		cfg, err = config.Parse("the demo", configs.Demo)
	}
	if err != nil {
		return nil, err
	}
	return d.overrule(cfg)
}

func (d *daemon) overrule(cfg *config.Config) (*runConfig, error) {
	cfg.Source.URL = cmp.Or(d.Source, cfg.Source.URL)
	cfg.Export.Listen = cmp.Or(d.Listen, cfg.Export.Listen)
	cfg.State.Dir = cmp.Or(d.State, cfg.State.Dir)
	cfg.Record.Dir = cmp.Or(d.Record, cfg.Record.Dir)
	if cfg.Source.URL == "" {
		return nil, cfg.Errorf("source.url", "say where the robot is, here or with --source: a serial port, tcp://host:port or sim://office")
	}
	run := &runConfig{Config: cfg, source: cfg.ControlPlan().Source}
	run.source.URL = cfg.Source.URL
	if d.starter != nil {
		run.source.Baud = d.starter.baud
	}
	var err error
	if run.world, err = endpoint.Check(cfg.Source.URL); err != nil {
		return nil, cfg.Errorf("source.url", "%w", err)
	}
	return run, nil
}
