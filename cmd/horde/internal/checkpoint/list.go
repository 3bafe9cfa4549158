package checkpoint

import (
	"os"
	"path/filepath"
	"strings"
)

// A Role is what a file in a state directory is for.
type Role string

// The roles.
const (
	Current    Role = "current"
	Previous   Role = "previous"   // the fallback
	Retired    Role = "retired"    // answers to questions that were removed
	Experience Role = "experience" // past frames
	SetAside   Role = "set aside"  // could not be used; never touched again
)

// An Entry is a checkpoint file in a state directory.
type Entry struct {
	Path string
	Role Role
}

// List returns the checkpoint files in a directory, by name.
func List(dir string) ([]Entry, error) {
	files, err := os.ReadDir(dir)
	var entries []Entry
	for _, file := range files {
		if role := RoleOf(file.Name()); role != "" {
			entries = append(entries, Entry{filepath.Join(dir, file.Name()), role})
		}
	}
	return entries, err
}

// RoleOf tells a file's role from its name, or returns "".
func RoleOf(name string) Role {
	switch {
	case strings.Contains(name, currentSuffix+asideMark), strings.Contains(name, experienceName+asideMark):
		return SetAside
	case strings.HasSuffix(name, experienceName):
		return Experience
	case strings.HasSuffix(name, previousSuffix):
		return Previous
	case strings.HasSuffix(name, retiredSuffix):
		return Retired
	case strings.HasSuffix(name, currentSuffix):
		return Current
	}
	return ""
}
