// Package config reads the daemon's YAML config. It is strict, and each error gives the file, the
// line, the cause and, for a wrong name, the nearest valid one.
//
// A section is a struct with yaml tags, a field of [Config], and a step in Config.validate that
// reports mistakes with invalid(key, …). Its defaults are its value in Parse before decoding.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"go.yaml.in/yaml/v4"

	"github.com/horde/horde/cmd/horde/internal/reflex"
	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
)

// MaxFileSize is the limit on a config in bytes, also with its aliases written out.
const MaxFileSize = 8 << 20

// A Config is a valid config.
type Config struct {
	Source Source `yaml:"source"`

	Sensors    Sensors                      `yaml:"sensors"`
	Actions    []string                     `yaml:"actions"`
	Policies   map[string]map[string]string `yaml:"policies"`
	Behavior   Behavior                     `yaml:"behavior"`
	Features   []Feature                    `yaml:"features"`
	Learning   Learning                     `yaml:"learning"`
	Questions  []Question                   `yaml:"questions"`
	Warnings   []Warning                    `yaml:"warnings"`
	Verify     Verify                       `yaml:"verify"`
	Discovery  *Discovery                   `yaml:"discovery"`
	Experience Experience                   `yaml:"experience"`
	Threads    int                          `yaml:"threads"`

	Control reflex.Spec `yaml:"control"`

	Export Export `yaml:"export"`

	State  State  `yaml:"state"`
	Record Record `yaml:"record"`

	File string     // the name that errors give
	Spec horde.Spec // ready for horde.New
	Size horde.Size

	root    *yaml.Node
	derived []*signal.Expr // by sensor; nil for a field

	controlPlan *reflex.Plan
}

// Load reads the config at path. Its errors are of type [*Error].
func Load(path string) (*Config, error) {
	text, err := readAtMost(path, MaxFileSize+1)
	if err != nil {
		if named, ok := errors.AsType[*fs.PathError](err); ok {
			err = named.Err
		}
		return nil, &Error{File: path, Err: err}
	}
	return Parse(path, text)
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// Parse reads a config from text. Its errors are of type [*Error], and give name as the file.
func Parse(name string, text []byte) (*Config, error) {
	return parse(name, text, MemoryLimit())
}

func parse(name string, text []byte, maxBytes int64) (*Config, error) {
	c := &Config{
		File:   name,
		Spec:   horde.Spec{MaxBytes: maxBytes},
		Source: defaultSource(),
		Export: defaultExport(),
		Record: defaultRecord(),
	}
	if err := c.read(text); err != nil {
		return nil, c.Locate(err)
	}
	if err := c.validate(); err != nil {
		return nil, c.Locate(err)
	}
	return c, nil
}

func (c *Config) read(text []byte) (err error) {
	if len(text) > MaxFileSize {
		return fmt.Errorf("the file is larger than %d MiB, the limit for a config", MaxFileSize>>20)
	}
	if c.root, err = parseYAML(text); err != nil {
		return err
	}
	return into(&decoder{}, c.root, "", c)
}

// validate checks the sections and fills in Spec. A step may rely on those before it.
func (c *Config) validate() error {
	for _, step := range []func() error{
		c.validateSensors,
		c.validateSource,
		c.validatePolicies,
		c.validateLearning,
		c.validateDiscovery,
		c.validateExperience,
		c.expand,
		c.validateWarnings,
		c.checkActionsAreKnown,
		c.measure,
		c.validateControl,
		c.validateExport,
		c.validateState,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
