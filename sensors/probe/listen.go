package probe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/create"
	"github.com/horde/horde/sensors/text"
	"github.com/horde/horde/sensors/wire"
)

// Bauds lists the speeds that are tried, the commonest first.
var Bauds = []int{115200, 9600, 57600, 38400, 19200, 230400, 250000, 460800, 500000, 921600, 1000000, 2000000, 74880, 4800}

// Patience sets how long a probe listens. Its zero value suits real robots.
type Patience struct {
	// Gather is how long data is gathered for the rate and the ranges.
	Gather time.Duration
	// Boot is how long a robot may take to start, since opening its port resets an Arduino. The waits
	// at other bauds are fractions of it.
	Boot time.Duration
}

// The default patience.
const (
	DefaultGather = 2 * time.Second
	DefaultBoot   = 4 * time.Second
)

// Listen connects to the robot at o.URL, or through o.Connect, and reports on it. If o.Baud is 0 it tries
// each of Bauds. It writes to the line only if that stays silent, and then only to ask a Create for its
// sensors, which does not move one.
func Listen(ctx context.Context, o sensors.Options, patience Patience) (*Report, error) {
	patience.Gather = cmp.Or(patience.Gather, DefaultGather)
	patience.Boot = cmp.Or(patience.Boot, DefaultBoot)
	l := listener{Patience: patience, bauds: Bauds, log: cmp.Or(o.Logger, zap.NewNop()), pieces: make(chan arrival, 256)}
	if o.Baud != 0 {
		l.bauds = []int{o.Baud}
	}
	connect := o.Connect
	var err error
	if connect == nil {
		if connect, err = sensors.Transport(o.URL, l.bauds[0]); err != nil {
			return nil, err
		}
	}
	if l.conn, err = connect(ctx); err != nil {
		return nil, err
	}
	if l.port, _ = l.conn.(*sensors.Port); l.port == nil {
		l.bauds = l.bauds[:1]
	}
	l.baud = l.bauds[0]
	go l.read()
	defer func() {
		l.conn.Close()
		for range l.pieces { // waits for the reader to end
		}
	}()

	report, err := l.search(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	report.Source.URL = o.URL
	if l.port != nil {
		report.Source.Baud = l.baud
	}
	return report, nil
}

type listener struct {
	Patience
	conn   io.ReadWriteCloser
	port   *sensors.Port // conn, if it is a serial line
	bauds  []int
	baud   int
	log    *zap.Logger
	pieces chan arrival
	ended  bool
}

type arrival struct {
	bytes []byte
	at    time.Time
}

func (l *listener) read() {
	defer close(l.pieces)
	chunk := make([]byte, 64<<10)
	for {
		n, err := l.conn.Read(chunk)
		if n > 0 {
			l.pieces <- arrival{bytes.Clone(chunk[:n]), time.Now()}
		}
		if err != nil {
			return
		}
	}
}

// gather adds to a sample until the time is up or enough says so. It reports which it was.
func (l *listener) gather(ctx context.Context, s *sample, limit time.Duration, enough func() bool) bool {
	timeout := time.After(limit)
	for !enough() {
		select {
		case piece, open := <-l.pieces:
			if l.ended = !open; l.ended {
				return false
			}
			if s.add(piece.bytes, piece.at); len(s.bytes) > logSample {
				return true
			}
		case <-timeout:
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// setBaud reports whether the adapter can do the speed.
func (l *listener) setBaud(baud int) bool {
	if baud == l.baud {
		return true
	}
	if l.port.SetBaud(baud) != nil {
		return false
	}
	l.baud = baud
	for len(l.pieces) > 0 {
		<-l.pieces
	}
	return true
}

func (l *listener) search(ctx context.Context) (*Report, error) {
	heard := false
	var chatter []byte
	for i, baud := range l.bauds {
		if l.ended || ctx.Err() != nil || !l.setBaud(baud) {
			continue
		}
		if i > 0 {
			l.log.Info("nothing readable yet; trying another baud", zap.Int("baud", baud))
		}
		s, limit := &sample{live: true}, l.Boot/3
		if i == 0 || heard {
			limit = l.Boot
		}
		began := time.Now()
		l.gather(ctx, s, limit, func() bool {
			// A boot loader may talk at a baud of its own, so the first baud is given time to clear up.
			return hasData(s) || hasCreateFrames(s) || isGarbage(s) && (i > 0 || time.Since(began) > l.Boot/2)
		})
		switch {
		case hasCreateFrames(s) || len(s.bytes) == 0 && i == 0:
			if report := l.findCreate(ctx); report != nil {
				return report, nil
			}
		case len(s.bytes) > 0 && !isGarbage(s):
			report, err := l.finish(ctx, s)
			if isGarbage(s) {
				break // that was only a boot loader
			}
			if !errors.Is(err, text.ErrNoData) || len(s.bytes) >= 32 {
				return report, err
			}
			chatter = s.bytes
		}
		if heard = heard || len(s.bytes) > 0; !heard && i >= 1 {
			break // at a wrong baud there would be garbage
		}
	}
	switch {
	case chatter != nil:
		return nil, fmt.Errorf("%w: the robot only sent %q", text.ErrNoData, chatter)
	case l.ended && !heard:
		return nil, errors.New("the connection ended before anything came")
	case !heard:
		return nil, errors.New("the robot sends nothing: check that it is on and prints to this port (a Create may need its power button pressed)")
	case l.port == nil:
		return nil, errors.New("the robot sends bytes that are neither text nor a Create's frames")
	}
	return nil, fmt.Errorf("only garbage comes at %v baud: give the robot's own baud with `horde probe --baud`, or check that it sends text", l.bauds)
}

// tail returns the newest bytes of a sample.
func tail(s *sample, n int) []byte { return s.bytes[max(0, len(s.bytes)-n):] }

func isGarbage(s *sample) bool { return len(s.bytes) >= 16 && text.IsGarbage(tail(s, 64)) }

// hasData tells whether lines with digits have begun to come.
func hasData(s *sample) bool {
	lines := 0
	for line := range bytes.FieldsFuncSeq(tail(s, 1<<16), func(r rune) bool { return r == '\r' || r == '\n' }) {
		if text.IsGarbage(line) {
			lines = 0
		} else if bytes.ContainsAny(line, "0123456789") {
			lines++
		}
	}
	return lines > 3
}

// finish listens on at the right baud until the rate can be told.
func (l *listener) finish(ctx context.Context, s *sample) (*Report, error) {
	const enoughLines = 10
	// A banner passes for data at first, so a short sample is checked and may be extended.
	for round := 1; ; round++ {
		full := l.gather(ctx, s, l.Gather, func() bool { return false })
		finished := *s
		finished.dropUnfinishedLine()
		report, err := analyse(&finished)
		settled := err == nil && report.Lines >= enoughLines && report.Pace != Assumed
		if settled || full || isGarbage(s) || l.ended || ctx.Err() != nil || round == 5 {
			return report, err
		}
	}
}

func hasCreateFrames(s *sample) bool {
	d, frames := create.NewDecoder(nil), 0
	d.Feed(tail(s, 1024))
	for rec := d.Next(); rec != nil; rec = d.Next() {
		if rec.Type == wire.Data {
			frames++
		}
	}
	return frames >= 3
}

// The sensors of a starter config: those of every model, and those that came with the Create 2.
var (
	createSensors = []string{"bump_left", "bump_right", "wall",
		"cliff_left_signal", "cliff_front_left_signal", "cliff_front_right_signal", "cliff_right_signal", "current"}
	create2Sensors = []string{"light_left", "light_front_left", "light_center_left", "light_center_right", "light_front_right", "light_right"}
)

// findCreate asks for a stream at the present baud and at the Create 1's, and reports if one comes.
func (l *listener) findCreate(ctx context.Context) *Report {
	const create1Baud = 57600
	for _, baud := range slices.Compact([]int{l.baud, create1Baud}) {
		if !slices.Contains(l.bauds, baud) || !l.setBaud(baud) {
			continue
		}
		if l.streams(ctx, createSensors) {
			names := createSensors
			if all := slices.Concat(names, create2Sensors); baud != create1Baud && l.streams(ctx, all) {
				names = all
			}
			_, _ = l.conn.Write(create.Farewell(false)) // a stream that goes on does no harm
			return createReport(names)
		}
	}
	return nil
}

// streams tells whether a Create answers with the named sensors. It asks twice, for one on its dock.
func (l *listener) streams(ctx context.Context, names []string) bool {
	fields := make([]wire.Field, len(names))
	for i, name := range names {
		fields[i].Name = name
	}
	for range 2 {
		if _, err := l.conn.Write(create.Greeting(fields, false)); err != nil {
			return false
		}
		s, d := new(sample), create.NewDecoder(fields)
		if l.gather(ctx, s, l.Boot/8, func() bool {
			d.Feed(s.bytes)
			s.bytes = s.bytes[:0]
			for rec := d.Next(); rec != nil; rec = d.Next() {
				if rec.Type == wire.Data {
					return true
				}
			}
			return false
		}) {
			return true
		}
	}
	return false
}

func createReport(names []string) *Report {
	report := &Report{Live: true, Style: "Open Interface frames", Pace: Declared}
	report.Source = sensors.Options{Format: sensors.Create, Period: create.Period}
	for _, name := range names {
		sensor, _ := create.Find(name)
		field := Field{Name: name}
		if sensor.Mask != 0 {
			field.Max, field.Trusted, field.Flag = 1, true, true // the signals use little of their nominal ranges
		}
		report.Fields = append(report.Fields, field)
	}
	return report
}
