package config

import (
	"time"

	"github.com/horde/horde/horde"
)

// A Warning is a [horde.Warning] as it is written. A key that is left out is nil, as a zero there is a mistake.
type Warning struct {
	Name   string         `yaml:"name"`
	Of     string         `yaml:"of"`
	Within time.Duration  `yaml:"within"`
	Catch  *float64       `yaml:"catch"`
	Lead   *time.Duration `yaml:"lead"`
}

func (c *Config) validateWarnings() (err error) {
	for i, w := range c.Warnings {
		key := item("warnings", i)
		switch {
		case w.Name == "step":
			return invalid(key+".name", `"step" names the first column of a table of predictions; choose another`)
		case c.Source.Period == 0:
			return invalid(key+".within", "times need source.period, the time of one step")
		case w.Catch != nil && *w.Catch == 0:
			return invalid(key+".catch", "0 would catch nothing; give a share such as 0.9, or leave it out for %g", horde.DefaultCatch)
		case w.Lead != nil && *w.Lead == 0:
			return invalid(key+".lead", "must be at least source.period; leave it out for half of within")
		}
		warning := horde.Warning{Name: w.Name, Of: w.Of, Within: w.Within}
		if w.Catch != nil {
			warning.Catch = *w.Catch
		}
		if w.Lead != nil {
			warning.Lead = *w.Lead
		}
		c.Spec.Warnings = append(c.Spec.Warnings, warning)
	}
	c.Spec, err = c.Spec.WithWarningGVFs()
	return err
}
