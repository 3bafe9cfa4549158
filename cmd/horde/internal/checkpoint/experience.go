package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
)

// The experience has a checkpoint's layout, with a clip in the place of each answer.
// It goes by sensors' names, so all features share one file.
const (
	experienceName = "experience.frames"
	layoutArray    = "layout"
	framesArray    = "frames"

	ownerOnly = 0o600 // readings can tell when a home is empty
)

// An experienceFile is what a Store knows of the experience on disk.
type experienceFile struct {
	sensors []signal.Sensor // nil if this run has neither read nor written it
	size    int64
	written time.Time
}

// recall gives h the saved experience, if it keeps any.
func (s *Store) recall(h *horde.Horde) error {
	if h.Size().Experience == 0 {
		return nil
	}
	f, err := openIfUsable(filepath.Join(s.dir, experienceName), s.log)
	if f == nil {
		return err
	}
	defer f.Close()
	past, err := f.PastFrames()
	if err == nil {
		err = errors.Join(h.Recall(past), f.Err())
	}
	if err != nil {
		return fmt.Errorf("cannot continue from %s: %w; move it away, or start afresh with another --state directory", f.Path, err)
	}
	s.experience = experienceFile{past.Sensors, f.Size, time.Now()}
	return nil
}

// PastFrames reads a file of experience. Check Err after ranging over the clips.
func (f *File) PastFrames() (*horde.PastFrames, error) {
	if len(f.Shared) != 1 || f.Shared[0].Name != layoutArray {
		return nil, f.damaged(errors.New("it holds no experience"))
	}
	past := &horde.PastFrames{Clips: func(yield func(*horde.Clip) bool) {
		for record := range f.Answers() {
			clip := horde.Clip{Start: little.Uint64(record.Key[:]), Weight: math.Float32frombits(little.Uint32(record.Key[8:])), Values: Values(record, framesArray)}
			if !yield(&clip) {
				return
			}
		}
	}}
	if err := json.Unmarshal(f.Shared[0].Bytes, past); err != nil {
		return nil, f.damaged(err)
	}
	return past, nil
}

func (s *Store) saveExperience(m *horde.Memory) error {
	past, path := m.PastFrames(), filepath.Join(s.dir, experienceName)
	if _, err := os.Lstat(path); err == nil && !s.experience.livesOnIn(past) {
		kept, err := setAside(path)
		if err != nil {
			return err
		}
		s.log.Warn("Set aside experience with readings that this run does not keep; delete it if you do not need it", zap.String("kept_as", kept))
	}
	layout, err := json.Marshal(past)
	if err != nil {
		return err
	}
	clips := func(yield func(*horde.Answer) bool) {
		record := horde.Answer{Arrays: []horde.Array{{Name: framesArray}}}
		for clip := range past.Clips {
			little.PutUint64(record.Key[:], clip.Start)
			little.PutUint32(record.Key[8:], math.Float32bits(clip.Weight))
			record.Arrays[0].Values = clip.Values
			if !yield(&record) {
				return
			}
		}
	}
	var size int64
	err = replace(path, ownerOnly, func(out io.Writer) (err error) {
		size, err = write(out, &horde.Memory{Steps: m.Steps, Shared: []horde.Array{{Name: layoutArray, Bytes: layout}}}, clips, time.Now())
		return err
	}, nil)
	if err == nil {
		s.experience = experienceFile{past.Sensors, size, time.Now()}
	}
	return err
}

// livesOnIn reports whether newer experience has every sensor of the file's that cannot be derived.
func (f *experienceFile) livesOnIn(newer *horde.PastFrames) bool {
	lost := func(old signal.Sensor) bool {
		return old.Expr == "" && !slices.ContainsFunc(newer.Sensors, func(s signal.Sensor) bool {
			return s.Name == old.Name && s.Decoding == old.Decoding && s.Expr == ""
		})
	}
	return f.sensors != nil && !slices.ContainsFunc(f.sensors, lost)
}
