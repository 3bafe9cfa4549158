// Package text decodes the lines that robots print and that logs hold: columns with or without a
// header, labelled values, JSON and Teleplot. Each line is taken for what it is, so no format needs to
// be named, and chatter between the data does no harm.
package text

// Limits on a line. One beyond them is rejected.
const (
	MaxLineBytes = 1 << 20
	MaxFields    = 1 << 15
	MaxDepth     = 16  // of JSON objects and arrays
	MaxNameBytes = 256 // of a label, or of the path to a JSON value
)

// The comments that mean something.
const (
	RecordingPrefix = "# horde recording "
	RecordingMark   = RecordingPrefix + "1"
	GapMark         = "# gap"
	ReflexMark      = "# reflex"
)

// Timestamp is the field that holds a Teleplot line's time, in milliseconds.
const Timestamp = "timestamp"
