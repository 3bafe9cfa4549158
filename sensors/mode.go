package sensors

import "github.com/horde/horde/sensors/create"

// PassiveAdvice explains Stats.Passive to a person.
const PassiveAdvice = "The Create is in passive mode and ignores commands, as after a cliff, being lifted or charging. " +
	"When it is safe to go on, restart horde."

// noteMode follows a driven Create's mode. Nothing puts it back in safe mode unasked: it has stopped
// itself for a reason, and would drive off from a cliff's edge, a person's hands or its charger.
func (f *framer) noteMode(mode float64) {
	passive := !f.modes.Obeys(int(mode))
	// The first frame back in safe mode also follows a command that was ignored.
	f.frame.Passive = f.frame.Passive || passive || f.stats.Passive
	switch {
	case passive && !f.stats.Passive:
		f.Logger.Warn(PassiveAdvice)
	case !passive && f.stats.Passive:
		f.Logger.Info("The Create obeys again")
	}
	f.stats.Passive = passive
}

// greet asks a Create for its stream.
func (s *Source) greet(safeMode bool) {
	if s.options.Format == Create {
		s.Write(create.Greeting(s.framer.fields, safeMode && s.stop != nil))
	}
}
