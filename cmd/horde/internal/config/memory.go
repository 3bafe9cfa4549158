package config

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/question"
)

// leastBytesPerGVF is below what any GVF takes with its name, labels and state.
const leastBytesPerGVF = 256

// MemoryLimit returns the most memory that this process could have.
func MemoryLimit() int64 {
	limit := uint64(math.MaxInt)
	if physical := memory.TotalMemory(); physical > 0 {
		limit = min(limit, physical)
	}
	if cgroup, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, cgroup)
	}
	return int64(limit)
}

// expand turns the questions into GVFs, unless even their list would not fit in memory.
func (c *Config) expand() error {
	questions, err := c.questions()
	if err != nil {
		return err
	}
	set, err := question.Resolve(questions, c.Source.Period, c.Spec.Sensors, c.Actions)
	if err != nil {
		return err
	}
	count := set.Count()
	if least := int64(count) * leastBytesPerGVF; least > c.Spec.MaxBytes {
		return invalid("questions", "%s GVFs need more than %s of memory, but there is %s; use fewer GVFs",
			humanize.Comma(int64(count)), humanize.IBytes(uint64(least)), humanize.IBytes(uint64(c.Spec.MaxBytes)))
	}
	c.Spec.GVFs, err = set.Expand()
	return err
}

// measure has package horde check the whole spec, and refuse one that would not fit in memory.
func (c *Config) measure() (err error) {
	c.Size, err = horde.Measure(c.Spec)
	return err
}
