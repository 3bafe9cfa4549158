package checkpoint

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/horde"
)

const (
	currentSuffix  = ".ckpt"
	previousSuffix = ".previous.ckpt"
	retiredSuffix  = ".retired.ckpt"
	asideMark      = ".aside-"
	partialSuffix  = ".partial"

	usualMode = 0o666 // less the umask
)

// A lineage is the files of one set of features: the current checkpoint, the one before it, and the
// answers to questions that have been removed, which wait there in case they are asked again.
type lineage struct {
	current, previous, retired string
	log                        *zap.Logger

	base   string // the file that was last read or written, or ""
	keys   []key  // of the GVFs in base
	steps  uint64 // in base
	size   int64  // of base
	vetted bool   // a save may replace current and previous
}

func newLineage(dir, features string, log *zap.Logger) *lineage {
	sum := sha256.Sum256([]byte(features))
	prefix := filepath.Join(dir, fmt.Sprintf("%x", sum[:6]))
	return &lineage{current: prefix + currentSuffix, previous: prefix + previousSuffix, retired: prefix + retiredSuffix, log: log}
}

// openIfUsable returns a nil File if there is none at path, or a damaged one, which it sets aside.
func openIfUsable(path string, log *zap.Logger) (*File, error) {
	f, err := OpenFile(path)
	switch {
	case errors.Is(err, ErrDamaged):
		// If it cannot be moved, vet and retire still keep a save from replacing it.
		kept, moveErr := setAside(path)
		if moveErr != nil {
			kept = path
		}
		log.Error("Not using a damaged checkpoint. Check the disk. If you have a backup, stop horde and copy it to "+path,
			zap.Error(err), zap.String("kept_as", kept))
		return nil, nil
	case isAbsent(err):
		return nil, nil
	case errors.Is(err, ErrNewer):
		return nil, fmt.Errorf("%w; upgrade horde, or start afresh with another --state directory", err)
	case err != nil:
		return nil, fmt.Errorf("%w; let this user read it, or start afresh with another --state directory", err)
	}
	return f, nil
}

// isAbsent reports whether err comes from there being no file to see, as opposed to a file that
// cannot be read.
func isAbsent(err error) bool {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return false
	}
	_, err = os.Lstat(pathErr.Path)
	return err != nil
}

// setAside gives a file a name that nothing replaces or deletes.
func setAside(path string) (string, error) {
	aside := path + asideMark + time.Now().UTC().Format("20060102T150405.000000000Z")
	return aside, os.Rename(path, aside)
}

// vet moves out of the way whatever a save would replace without having learned from it: a damaged
// fallback, or a checkpoint on a disk that was mounted after the start.
func (l *lineage) vet() error {
	for _, path := range []string{l.current, l.previous} {
		if _, err := os.Lstat(path); err != nil || path == l.base {
			continue
		}
		if l.base == l.current {
			if f, err := OpenFile(path); err == nil {
				f.Close()
				continue
			}
		}
		kept, err := setAside(path)
		if err != nil {
			return err
		}
		l.log.Warn("Set aside a checkpoint that this run could not use. `horde state` describes it; delete it if you do not need it",
			zap.String("kept_as", kept))
	}
	l.vetted = true
	return nil
}

// save makes m the current checkpoint. Whenever it is interrupted, the newest whole checkpoint is
// the current file or, if there is none, the previous one.
func (l *lineage) save(m *horde.Memory) error {
	if !l.vetted {
		if err := l.vet(); err != nil {
			return err
		}
	}
	keys := m.Keys() // a quarantined GVF has no answer, but is not retired: it is relearned
	var size int64
	err := replace(l.current, usualMode, func(out io.Writer) (err error) {
		size, err = write(out, m, m.Answers(), time.Now())
		return err
	}, func() error {
		if err := l.retire(keys); err != nil {
			return err
		}
		err := os.Rename(l.current, l.previous)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil {
			l.base = l.previous
		}
		return err
	})
	if err == nil {
		l.base, l.keys, l.size, l.steps = l.current, keys, size, m.Steps
	}
	return err
}

// retire adds to the retired file the answers in base that are not among keys. They are written once
// here instead of again with every checkpoint.
func (l *lineage) retire(keys []key) error {
	if slices.Equal(keys, l.keys) {
		return nil
	}
	asked := newKeySet(keys)
	if asked.hasAll(l.keys) {
		return nil
	}
	base, err := openIfUsable(l.base, l.log)
	if base == nil {
		return err
	}
	defer base.Close()
	earlier, err := openIfUsable(l.retired, l.log)
	if err != nil {
		return err
	}
	if earlier != nil {
		defer earlier.Close()
	} else if _, err := os.Lstat(l.retired); err == nil {
		return fmt.Errorf("%s is damaged and cannot be moved aside", l.retired)
	}
	answers := func(yield func(*horde.Answer) bool) {
		if yieldUnless(asked, base.Answers(), yield) && earlier != nil {
			yieldUnless(newKeySet(l.keys), earlier.Answers(), yield)
		}
	}
	return replace(l.retired, usualMode, func(out io.Writer) error {
		_, err := write(out, base.memory(), answers, time.Now())
		if earlier != nil {
			err = errors.Join(err, earlier.Err())
		}
		return errors.Join(err, base.Err())
	}, nil)
}

// replace writes a file whole or not at all; ready, if given, runs just before it takes its name.
// The directory's lock allows a fixed temporary name, so kills leave no growing litter.
func replace(path string, mode fs.FileMode, fill func(io.Writer) error, ready func() error) error {
	partial := path + partialSuffix
	out, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	if err = fill(out); err == nil {
		err = out.Sync()
	}
	if err = errors.Join(err, out.Close()); err == nil && ready != nil {
		err = ready()
	}
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		os.Remove(partial) // give a full disk its space back
	}
	return err
}

type keySet map[key]struct{}

func newKeySet(keys []key) keySet {
	set := make(keySet, len(keys))
	set.add(keys)
	return set
}

func (s keySet) add(keys []key) {
	for _, k := range keys {
		s[k] = struct{}{}
	}
}

func (s keySet) has(k key) bool {
	_, ok := s[k]
	return ok
}

func (s keySet) hasAll(keys []key) bool {
	return !slices.ContainsFunc(keys, func(k key) bool { return !s.has(k) })
}

// noteKeys appends to *keys the key of each answer that passes.
func noteKeys(answers iter.Seq[*horde.Answer], keys *[]key) iter.Seq[*horde.Answer] {
	return func(yield func(*horde.Answer) bool) {
		for answer := range answers {
			*keys = append(*keys, answer.Key)
			if !yield(answer) {
				return
			}
		}
	}
}

// yieldUnless yields the answers whose keys are not in skip, and reports whether more are wanted.
func yieldUnless(skip keySet, answers iter.Seq[*horde.Answer], yield func(*horde.Answer) bool) bool {
	for answer := range answers {
		if !skip.has(answer.Key) && !yield(answer) {
			return false
		}
	}
	return true
}
