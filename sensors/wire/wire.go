// Package wire is the contract between a source and the decoder of a wire format: bytes go in, and
// records of named values come out.
package wire

import "time"

// A Field is a value that a decoder is asked for. Its position in the list given to the decoder is
// its slot.
type Field struct {
	Name string
	Kind Kind
}

// Kind says how a field is written.
type Kind uint8

// The kinds of field.
const (
	Number Kind = iota
	Binary      // a number in binary digits
	Hex         // a number in hexadecimal digits, with or without 0x
	Word        // any text; also read as a number where it is one
	Time        // a number, or a date or time of day, which is read as seconds
)

// A Decoder turns a stream of bytes into records. It holds a bounded number of bytes as long as Next
// is called until it returns nil after each Feed.
type Decoder interface {
	// Feed appends bytes to the stream.
	Feed(p []byte)
	// Next returns the next record, valid until the next call, or nil if more bytes are needed.
	Next() *Record
	// End says that the stream is over, so that Next gives up what it was holding back.
	End()
	// Restart forgets the unfinished record. If midway, the next bytes may start inside another.
	Restart(midway bool)
}

// A Record is one line or packet.
type Record struct {
	Type Type

	Slots  []int32   // the fields that it mentions
	Values []float64 // by slot; NaN if the field has no usable value
	Words  [][]byte  // by slot, for fields of kind Word and values that are NaN

	Cause Cause  // why it was rejected
	Why   string // the same for a person, with the fix where one is known
	Lost  bool   // it looks like damaged data, as opposed to chatter
	Fatal bool   // no later record can do better

	Period time.Duration // of a recording

	Line int    // counted from 1; 0 in a format without lines
	Raw  []byte // as it arrived
}

// Type says what a record is, and so which of its members are set.
type Type uint8

// The types of record.
const (
	Data      Type = iota
	Event          // data in a format where a line is never a step
	Rejected       // see Cause
	Gap            // a mark that frames were lost here
	Recording      // a mark that the rows to come are finished frames
	Reflex         // a mark that a reflex had control of the step into the next frame
)

// A Cause is a class of rejected input.
type Cause uint8

// The causes of rejection.
const (
	Chatter   Cause = iota // a banner or debug print: none of the fields in use
	Malformed              // cut short, run together, or with a value that is no number
	Garbage                // not text, as from a wrong baud
	TooLong                // past a limit
	Unnamed                // values that cannot be matched to the fields in use
	Checksum               // a damaged binary frame
	Causes                 // the number of causes
)

// String returns a word fit for a metric's label.
func (c Cause) String() string {
	return [Causes]string{"chatter", "malformed", "garbage", "too_long", "unnamed", "checksum"}[c]
}
