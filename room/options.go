package room

// Options describe a robot. The zero value is that of sim://room?rate=0.
type Options struct {
	Seed    uint64
	Dropout *float64 // the share of range readings that are lost; nil is DefaultDropout
	Jams    []Jam
	Parks   []Span

	Rate  float64 // frames a second on the wire; 0 is as fast as they are read
	Steps uint64  // frames after which the wire ends; 0 is never
}

// A Jam makes a sensor stick. The robot does not announce it, and its own firmware is misled too.
type Jam struct {
	Field   string // a range finder, bumper or encoder, by its name on the wire
	Reading int
	After   uint64 // the number of sound frames before it
}

// A Span is the steps from From up to but not including To, counted from 0.
type Span struct{ From, To uint64 }
