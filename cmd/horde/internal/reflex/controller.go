package reflex

import (
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/cmd/horde/internal/outage"
	"github.com/horde/horde/horde/signal"
)

// A Line takes bytes for the robot and never waits. It is a sensors.Source.
type Line interface {
	Write(command []byte) bool
	Offer(predictions []byte)
	Stop() bool
}

// A Controller follows a Plan on a Line. It has a timer of its own, so the robot is stopped even if
// whatever calls Step hangs.
type Controller struct {
	*Plan
	line     Line
	log      *zap.Logger
	training training

	mu       sync.Mutex
	deadman  *time.Timer
	deadline time.Time // when to send stop, or to send it again
	closed   bool

	connection uint64 // of the last frame; 0 before the first
	outage     *outage.Outage
	blinded    string // why the outage keeps the robot stopped, if it does

	running bool   // resume has been sent since the last stop
	halted  string // why the robot is stopped
	active  int    // the rule in control, or -1
	age     int    // steps since it began to send
	last    sent
	report  []byte
	chances []float64
	fired   []uint64 // by rule
	stops   uint64
}

type sent struct {
	action int
	at     time.Time
}

// Start returns a controller that sends nothing until its first Step. trained is [horde.Horde.Trained].
func (p *Plan) Start(line Line, trained func(gvf int) bool, log *zap.Logger) *Controller {
	c := &Controller{
		Plan: p, line: line, log: log, active: -1, last: sent{action: -1},
		training: newTraining(p, trained, log), chances: make([]float64, len(p.weights)), fired: make([]uint64, len(p.rules)),
	}
	c.deadman = time.AfterFunc(math.MaxInt64, c.expire)
	return c
}

// Connected says which connection the next frame came on. After a change the robot may have missed any
// command, or have been reset, so it is stopped and what holds is sent again.
func (c *Controller) Connected(connection uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Moves() && c.connection != 0 && c.connection != connection {
		c.running, c.active = false, -1
		c.sendStop(time.Now())
	}
	c.connection = connection
}

// Distrust says which readings and predictions of the next frame depend on a stale sensor.
func (c *Controller) Distrust(o *outage.Outage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if o == c.outage {
		return
	}
	c.outage, c.blinded = o, ""
	if o != nil && o.Steering != "" {
		c.blinded = outage.Describe(o.Steering)
	}
}

// Step acts on a frame and the predictions made from it. It does not allocate or wait.
func (c *Controller) Step(in *signal.Inputs, arrived time.Time) {
	if !c.Moves() && len(c.reported) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	fresh := now.Sub(arrived) < c.staleAfter
	if c.Moves() {
		if cause := c.reasonToHalt(in, fresh); cause != "" {
			c.halt(cause, now)
		} else {
			c.proceed(arrived)
			c.act(in, now)
		}
	}
	if fresh {
		c.offerPredictions(in.Predictions)
	}
}

const staleData = "the data are stale"

func (c *Controller) reasonToHalt(in *signal.Inputs, fresh bool) (cause string) {
	for _, need := range c.needs {
		if math.IsNaN(float64(in.Predictions[need.gvf])) {
			return need.quarantined
		}
	}
	if !fresh {
		return staleData
	}
	return c.blinded
}

// halt stops the robot, and has the timer say so again and again: a line can lose a command, and a
// robot can come back from a reset moving.
func (c *Controller) halt(cause string, now time.Time) {
	if c.halted == cause {
		return
	}
	if c.halted == "" {
		c.stops++
	}
	c.halted, c.running, c.active = cause, false, -1
	c.sendStop(now)
	c.log.Warn("Stopped the robot", zap.String("cause", cause))
}

func (c *Controller) sendStop(now time.Time) {
	c.line.Stop()
	c.last = sent{-1, now}
	c.arm(now.Add(c.staleAfter))
}

func (c *Controller) arm(deadline time.Time) {
	c.deadline = deadline
	c.deadman.Reset(time.Until(deadline))
}

func (c *Controller) expire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch now := time.Now(); {
	case c.closed || now.Before(c.deadline): // a step came just in time
	case c.halted == "":
		c.halt(staleData, now)
	default:
		c.sendStop(now)
	}
}

func (c *Controller) proceed(arrived time.Time) {
	c.arm(arrived.Add(c.staleAfter))
	if c.halted != "" {
		c.log.Info("Control resumes", zap.String("was_stopped_because", c.halted))
		c.halted = ""
	}
}

func (c *Controller) act(in *signal.Inputs, now time.Time) {
	was := c.active
	c.training.update()
	c.active = c.choose(in)
	if c.active >= 0 {
		c.follow(&c.rules[c.active], c.active != was, now)
		return
	}
	if was >= 0 {
		c.send(c.rules[was].release, now)
	}
	if !c.running { // only now, so that it cannot move the robot into what a reflex is holding it from
		c.running = true
		c.send(c.resume, now)
	}
	if c.weights != nil {
		c.drive(in, now)
	}
}

// choose returns the first rule that holds or is in the middle of its commands, or -1.
func (c *Controller) choose(in *signal.Inputs) int {
	for i := range c.rules {
		if i == c.active && c.age < len(c.rules[i].send) {
			return i
		}
		if c.training.holds(&c.rules[i], in) {
			return i
		}
	}
	return -1
}

func (c *Controller) follow(r *rule, crossed bool, now time.Time) {
	if crossed || c.age == r.every {
		c.age = 0
		c.fired[c.active]++
	}
	if c.age < len(r.send) {
		c.send(r.send[c.age], now)
	}
	c.age++
}

// drive draws an action. Where the policy takes none, the robot stands.
func (c *Controller) drive(in *signal.Inputs, now time.Time) {
	sum := 0.0
	for action, weight := range c.weights {
		sum += max(weight.Eval(in), 0)
		c.chances[action] = sum
	}
	draw := rand.Float64() * sum
	for action, below := range c.chances {
		if draw < below {
			c.send(c.actions[action], now)
			return
		}
	}
	c.line.Stop()
	c.last = sent{-1, now}
}

func (c *Controller) send(command command, now time.Time) {
	if command.wire == nil {
		return
	}
	c.last = sent{-1, now}
	if c.line.Write(command.wire) {
		c.last.action = command.action
	}
}

// offerPredictions leaves out those that are withheld.
func (c *Controller) offerPredictions(predictions []float32) {
	c.report = c.report[:0]
	for _, r := range c.reported {
		value := float64(predictions[r.gvf])
		if !math.IsNaN(value) && !c.outage.HasGVF(r.gvf) {
			c.report = append(append(c.report, r.name...), ':')
			c.report = append(appendPlain(c.report, value), ' ')
		}
	}
	if last := len(c.report) - 1; last >= 0 {
		c.report[last] = '\n'
		c.line.Offer(c.report)
	}
}

// appendPlain writes four decimals and no exponent, which Arduino's parseFloat would stop at.
func appendPlain(dst []byte, value float64) []byte {
	return strconv.AppendFloat(dst, math.Round(value*1e4)/1e4+0, 'f', -1, 64)
}

// Sent returns the action that led to a frame, for a driven robot that does not report its own:
// the last one sent, provided that it was sent before the frame arrived. Otherwise it returns -1.
func (c *Controller) Sent(arrived time.Time) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if arrived.Before(c.last.at) {
		return -1
	}
	return c.last.action
}

// Intervening reports whether a reflex that reads a prediction has control. One that reads only sensors is
// part of what the robot does anyway.
func (c *Controller) Intervening() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.active >= 0 && len(c.rules[c.active].gvfs) > 0
}

// Close ends the controller. It does not stop the robot: closing the line does.
func (c *Controller) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.deadman.Stop()
}

// HandOver closes c in favour of next, which has taken no step. A command of c's that is still in
// force is stopped, since next knows nothing of it, and the watch for stale data goes on unbroken.
func (c *Controller) HandOver(next *Controller) {
	c.Close()
	if c.deadline.IsZero() {
		return
	}
	inForce := c.active >= 0 || c.weights != nil
	if inForce {
		c.line.Stop()
	}
	next.mu.Lock()
	defer next.mu.Unlock()
	if next.Moves() {
		if next.line == c.line {
			next.running, next.connection = c.running && !inForce, c.connection
		}
		next.arm(c.deadline)
	}
}

// Status is what a controller has done.
type Status struct {
	Halted bool
	Stops  uint64
	Fired  map[string]uint64 // by reflex
}

// Status may be called from any goroutine.
func (c *Controller) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	status := Status{Halted: c.halted != "", Stops: c.stops, Fired: make(map[string]uint64, len(c.rules))}
	for i, r := range c.rules {
		status.Fired[r.name] = c.fired[i]
	}
	return status
}
