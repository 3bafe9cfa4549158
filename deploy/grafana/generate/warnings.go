package main

func warnings() page {
	const (
		warning    = `{instance=~"$robot", warning=~"$warning"}`
		byWarning  = "{{instance}} {{warning}}"
		byBaseline = byWarning + ": {{sensor}} {{direction}} its threshold"
		spans      = " Over the last 10 minutes; the best single sensor's is over all time."
	)
	of := func(metric string) string { return "horde_warning_" + metric + warning }
	recent := func(counter string) string { return "increase(" + of(counter) + "[10m])" }
	return page{
		name: "warnings", title: "warnings",
		variables: []variable{orAll(selector("warning", "Warning", "horde_warning_learning"+robot, "warning"))},
		panels: []panel{
			trouble("On now", sum("horde_warning"+warning)),
			figure("Still learning", "none", sum(of("learning"))),
			figure("Events", "locale", sum(of("events_total"))),
			figure("Caught", "percentunit", sum(of("caught_total"))+" / "+sum(of("events_total"))),
			figure("False alarms a minute", "none", "60 * "+sum(of("false_alarms_total"))+" / "+sum(of("scored_seconds_total"))),
			figure("Time on", "percentunit", sum(of("on_seconds_total"))+" / "+sum(of("scored_seconds_total"))),
			graph("Alarms and events a minute", "These count what happens between scrapes too.", "none",
				line{"60 * rate(" + of("alarms_total") + "[$__rate_interval])", byWarning + " alarms"},
				line{"60 * rate(" + of("events_total") + "[$__rate_interval])", byWarning + " events"}).Min(0),
			graph("Share of events caught", "The warning was on at least its lead before them."+spans, "percentunit",
				line{recent("caught_total") + " / " + recent("events_total"), byWarning},
				line{of("catch_ratio"), byWarning + " asked for"}, line{of("baseline_caught_ratio"), byBaseline}).Min(0).Max(1),
			graph("False alarms a minute", "Alarms that no event followed."+spans, "none",
				line{"60 * " + recent("false_alarms_total") + " / " + recent("scored_seconds_total"), byWarning},
				line{of("baseline_false_alarm_rate"), byBaseline}).Min(0),
			graph("Share of the time on", "A warning that is always on catches everything, and says nothing."+spans, "percentunit",
				line{recent("on_seconds_total") + " / " + recent("scored_seconds_total"), byWarning},
				line{of("baseline_on_ratio"), byBaseline}).Min(0).Max(1),
			graph("Median lead", "From an alarm's start to the event that it caught, over all time.", "s",
				line{of("median_lead_seconds"), byWarning}).Min(0),
			graph("Threshold", "The smoothed chance at which the warning comes on. It rises as the predictions get sharper.", "none",
				line{of("threshold"), byWarning}).Min(0),
		},
	}
}
