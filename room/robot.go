package room

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A Robot wanders in the room, a frame for each step. The same options and commands give the same
// frames. It is for one goroutine; see NewConn for more.
type Robot struct {
	body     body
	finders  [3]rangeFinder // left, front and right
	firmware firmware
	noise    *rand.Rand

	dropout float64
	jams    []Jam // soonest first, so that a later one overrules
	parks   []Span

	last     Frame
	steps    uint64
	stopped  bool
	touching bool
	bumps    int
}

// New puts a robot in the middle of the room, facing a way that the seed decides.
func New(options Options) *Robot {
	r := &Robot{
		finders:  [...]rangeFinder{{bearing: sideBearing}, {}, {bearing: -sideBearing}},
		firmware: firmware{random: rand.New(rand.NewPCG(options.Seed, 0x77616e646572))},
		noise:    rand.New(rand.NewPCG(options.Seed, 0x6e6f697365)),
		dropout:  DefaultDropout,
		jams:     slices.Clone(options.Jams),
		parks:    slices.Clone(options.Parks),
	}
	r.body = body{floor: livingRoom, position: start, heading: 2 * math.Pi * r.noise.Float64()}
	if options.Dropout != nil {
		r.dropout = *options.Dropout
	}
	slices.SortStableFunc(r.jams, func(a, b Jam) int { return cmp.Compare(a.After, b.After) })
	return r
}

// Bumps counts the times that the bumper has met something, whatever a jammed switch reported.
func (r *Robot) Bumps() int { return r.bumps }

// Metres returns how far the robot has driven forwards.
func (r *Robot) Metres() float64 { return r.body.driven }

// Step lets one Period pass.
func (r *Robot) Step() Frame {
	var power [2]int
	if !r.parked() {
		power = r.firmware.control(r.last)
	}
	r.body.drive(power, r.noise)
	closed := r.body.bumpers()
	touching := closed[left] || closed[right]
	if touching && !r.touching {
		r.bumps++
	}
	r.touching = touching
	r.last = r.report(power, closed)
	r.firmware.listen(r.last)
	r.steps++
	return r.last
}

func (r *Robot) parked() bool {
	return r.stopped || slices.ContainsFunc(r.parks, func(s Span) bool { return s.From <= r.steps && r.steps < s.To })
}

func (r *Robot) report(power [2]int, closed [2]bool) Frame {
	var ranges [len(r.finders)]int
	for i := range r.finders {
		finder := &r.finders[i]
		ranges[i] = finder.read(finder.distance(&r.body), r.dropout, r.noise)
	}
	f := Frame{
		Time:      time.Duration(r.steps) * Period,
		RangeLeft: ranges[0], RangeFront: ranges[1], RangeRight: ranges[2],
		BumpLeft: bit(closed[left]), BumpRight: bit(closed[right]),
		EncoderLeft: r.body.encoder(left), EncoderRight: r.body.encoder(right),
		MotorLeft: power[left], MotorRight: power[right],
	}
	for _, jam := range r.jams {
		field := slices.Index(fieldNames[:], jam.Field)
		if field >= 0 && jam.After <= r.steps {
			*f.fields()[field] = jam.Reading
		}
	}
	if r.steps > 0 {
		f.WheelLeft = int(int16(f.EncoderLeft - r.last.EncoderLeft))
		f.WheelRight = int(int16(f.EncoderRight - r.last.EncoderRight))
	}
	return f
}

func bit(on bool) int {
	if on {
		return 1
	}
	return 0
}

// Command obeys one line from the wire: veer turns away and wanders on, stop parks, and go ends a stop.
// Any other line is ignored, and so is a veer while the robot is parked.
func (r *Robot) Command(line string) {
	switch strings.ToLower(strings.TrimSpace(line)) {
	case "veer":
		if !r.parked() {
			r.firmware.veer()
		}
	case "stop":
		r.stopped = true
	case "go":
		r.stopped = false
	}
}
