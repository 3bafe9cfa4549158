package checkpoint

import (
	"errors"
	"fmt"
	"iter"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/horde"
)

// Restore gives h, before its first step, the experience and what was learned with the same features, has it
// relearn the rest, and starts the clock for the next save.
// It falls back past damaged files. It fails, having changed nothing on
// disk, if there is a checkpoint that a newer release or another user could read.
func (s *Store) Restore(h *horde.Horde) error {
	if s.dir == "" {
		return nil
	}
	if err := s.recall(h); err != nil {
		return err
	}
	files, err := s.load(h)
	if err != nil {
		return err
	}
	s.relearn(h)
	s.follow(files, h)
	s.schedule(files.size, 0)
	return nil
}

// Prepare does the slow part of a reload, on any goroutine, while the horde that m is of goes on. It gives next
// that horde's experience and answers, and has it relearn the rest. Call it during a Pause, after the wait.
func (s *Store) Prepare(m *horde.Memory, next *horde.Horde) error {
	_, err := s.carry(m, next)
	if errors.Is(err, horde.ErrFeaturesChanged) {
		err = nil
		if s.dir != "" {
			_, err = (&Store{dir: s.dir, log: zap.NewNop()}).load(next) // Reload will say what it finds
		}
	}
	if err == nil {
		s.relearn(next)
	}
	return err
}

func (s *Store) relearn(h *horde.Horde) {
	start := time.Now()
	if trained := h.Relearn(); trained > 0 {
		s.log.Info("Relearned from experience", zap.Int("gvfs", trained), zap.Duration("took", time.Since(start).Round(time.Millisecond)))
	}
}

// Reload gives next, before its first step, what old has learned. It is called between steps, and old
// takes none afterwards. What next has no use for is saved. After an error, carry on with old.
func (s *Store) Reload(old, next *horde.Horde) error {
	s.saving.Wait()
	old.Settle()
	m := old.Memory()
	if m.Features != next.Memory().Features {
		return s.changeFeatures(m, next)
	}
	restored, err := s.carry(m, next)
	if err != nil {
		return err
	}
	s.log.Info("Carried over what was learned", counts(restored)...)
	if restored.Unused > 0 && s.hasNews(m.Steps) {
		s.saveInBackground(m)
	}
	return nil
}

func (s *Store) changeFeatures(m *horde.Memory, next *horde.Horde) error {
	if s.dir == "" {
		s.log.Warn("The features have changed, so only experience carries over")
		return nil
	}
	files, err := s.load(next)
	if err != nil {
		return err
	}
	if s.hasNews(m.Steps) {
		s.saveInBackground(m)
	}
	s.follow(files, next)
	return nil
}

// load restores h from the files of its features.
func (s *Store) load(h *horde.Horde) (*lineage, error) {
	files := newLineage(s.dir, h.Memory().Features, s.log)
	f, err := openIfUsable(files.current, files.log)
	if f == nil && err == nil {
		f, err = openIfUsable(files.previous, files.log)
	}
	if err != nil {
		return nil, err
	}
	if f == nil {
		s.logFreshStart(files)
		return files, nil
	}
	defer f.Close()
	files.base, files.size = f.Path, f.Size
	restored, err := files.restore(h, f.memory(), noteKeys(f.Answers(), &files.keys), func() []key { return files.keys })
	if err = errors.Join(err, f.Err()); err != nil {
		return nil, fmt.Errorf("cannot continue from %s: %w; move it away, or start afresh with another --state directory", f.Path, err)
	}
	s.log.Info("Continuing from a checkpoint", append([]zap.Field{
		zap.String("file", f.Path), zap.Uint64("steps", f.Steps), zap.Time("saved", f.Saved),
	}, counts(restored)...)...)
	return files, nil
}

func (s *Store) carry(m *horde.Memory, next *horde.Horde) (horde.Restored, error) {
	if s.files == nil {
		return next.Restore(m, m.Answers())
	}
	return s.files.restore(next, m, m.Answers(), m.Keys)
}

// restore gives h the latest answers, and then those whose keys were not among them: from a checkpoint
// made before their questions were removed, and from the retired file.
func (l *lineage) restore(h *horde.Horde, m *horde.Memory, latest iter.Seq[*horde.Answer], latestKeys func() []key) (horde.Restored, error) {
	var diskErr error
	restored, err := h.Restore(m, func(yield func(*horde.Answer) bool) {
		if !yieldUnless(nil, latest, yield) {
			return
		}
		seen := newKeySet(latestKeys())
		if !seen.hasAll(l.keys) {
			var more bool
			if more, diskErr = l.yieldFile(l.base, seen, yield); !more {
				return
			}
			seen.add(l.keys)
		}
		_, diskErr = l.yieldFile(l.retired, seen, yield)
	})
	return restored, errors.Join(err, diskErr)
}

func (l *lineage) yieldFile(path string, skip keySet, yield func(*horde.Answer) bool) (more bool, err error) {
	f, err := openIfUsable(path, l.log)
	if f == nil {
		return err == nil, err
	}
	defer f.Close()
	more = yieldUnless(skip, f.Answers(), yield)
	return more && f.Err() == nil, f.Err()
}

func (s *Store) logFreshStart(files *lineage) {
	others, _ := List(s.dir) // a directory that cannot be listed has been reported by Open
	for _, other := range others {
		if other.Role == Current && other.Path != files.current {
			s.log.Warn("The features have changed, so only experience carries over. The former weights are kept: "+
				"put back the former features and sensor ranges to continue from them", zap.String("kept", other.Path))
			return
		}
	}
	s.log.Info("No checkpoint to continue from", zap.String("state", s.dir))
}

func counts(r horde.Restored) []zap.Field {
	return []zap.Field{zap.Int("gvfs_kept", r.Kept), zap.Int("gvfs_new", r.New), zap.Int("gvfs_not_asked", r.Unused)}
}
