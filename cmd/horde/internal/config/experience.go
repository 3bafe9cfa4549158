package config

import (
	"github.com/dustin/go-humanize"

	"github.com/horde/horde/horde"
)

// Experience says how many past frames are kept.
type Experience struct {
	Size *ByteSize `yaml:"size"`
	Off  bool      `yaml:"off"`
}

func (c *Config) validateExperience() error {
	e := c.Experience
	c.Spec.Experience.Off = e.Off
	switch {
	case e.Size == nil:
		return nil
	case e.Off:
		return invalid("experience.off", "contradicts experience.size; remove one of them")
	case *e.Size < horde.MinExperience || *e.Size > horde.MaxExperience:
		return invalid("experience.size", "must be from %s to %s; a bare number counts bytes, and off: true keeps none",
			humanize.Bytes(horde.MinExperience), humanize.Bytes(horde.MaxExperience))
	}
	c.Spec.Experience.Bytes = int64(*e.Size)
	return nil
}
