package starter

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/probe"
)

// contactKinds are the words that mark a switch worth a warning.
var contactKinds = []string{"cliff", "bump", "touch", "contact"}

const (
	usualWithin       = 600 * time.Millisecond
	fewestWithinSteps = 4

	// A few bumps in a hundred are with things that no sensor sees. Trying for those buys mostly false alarms.
	starterCatch = 0.92

	// mostContacts keeps an event's expression within its limits.
	mostContacts = 16
)

// A contact is a sensor that looks like a switch on the robot's body.
type contact struct {
	sensor, kind string
	activeLow    bool
}

// contactKind returns "" for a field that is not a contact. A "light bump" is a range finder.
func contactKind(f probe.Field) string {
	name := strings.ToLower(f.Name)
	i := slices.IndexFunc(contactKinds, func(kind string) bool { return strings.Contains(name, kind) })
	if !f.Flag || i < 0 || strings.HasPrefix(name, "light") {
		return ""
	}
	return contactKinds[i]
}

// An event is any contact of one kind being pressed. A warning for one side alone would have half the events
// to learn from, and would take a bump on the other side for a false alarm.
type event struct {
	name, of, note string
}

func (e event) warning() string { return e.name + "_warning" }

func (w *writer) events() (events []event) {
	for _, kind := range contactKinds {
		var names, pressed []string
		var e event
		for _, c := range w.contacts {
			if c.kind != kind || len(names) == mostContacts {
				continue
			}
			condition := signal.Quote(c.sensor)
			if c.activeLow {
				condition, e.note = condition+" == 0", "it was mostly 1, so 0 is taken for pressed"
			}
			names, pressed = append(names, c.sensor), append(pressed, condition)
		}
		if len(names) == 0 {
			continue
		}
		e.name, e.of = strings.Join(names, "_or_"), strings.Join(pressed, " or ")
		if len(e.name) > longestName {
			e.name = names[0] + "_or_others"
		}
		events = append(events, e)
	}
	return events
}

func (w *writer) within() time.Duration {
	period := w.report.Source.Period
	return min(max(usualWithin, fewestWithinSteps*period), horde.MaxWarningSteps*period)
}

func (w *writer) warnings(events []event) {
	if len(events) == 0 {
		return
	}
	w.line("warnings:", fmt.Sprintf("each is off until it has seen %d events", horde.FewestEvents))
	for _, e := range events {
		w.line("  - name: "+scalar(e.warning()), "")
		w.line("    of: "+scalar(e.of), e.note)
		w.line("    within: "+duration(w.within()), "")
		w.line(fmt.Sprint("    catch: ", starterCatch), "a higher share costs more false alarms")
	}
	w.line("", "")
}

func (w *writer) eventQuestions(events []event) {
	for _, e := range events {
		w.line("  - name: "+scalar("chance_of_"+e.name), "")
		w.line("    chance: "+scalar(e.of), "")
		w.line("    horizon: "+duration(w.within()/2), "")
		w.line("  - name: "+scalar("time_until_"+e.name), "")
		w.line("    time_until: "+scalar(e.of), "")
	}
}

func (w *writer) reflex(events []event) {
	if len(events) == 0 {
		return
	}
	w.line("", "")
	w.line("# Uncomment this to act on a warning. If the robot has a command to turn away, send that in place of stop.", "")
	w.line("# control:", "")
	w.line("#   reflexes:", "")
	hasGo := w.report.Source.Format != sensors.Create
	for _, e := range events {
		when := signal.Warning(e.warning())
		if signal.Quote(e.name) != e.name {
			when = scalar(when)
		}
		w.line("#     - when: "+when, "")
		w.line("#       send: stop", "")
		if hasGo {
			w.line("#       release: go", "sent when the warning ends")
		}
	}
	if hasGo {
		w.line("#   resume: go", "sent at the start, and when stale data are fresh again")
	}
}
