package metrics

import (
	"math"
	"slices"

	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/horde"
)

// maxQuestions bounds the per-question series of a config that lists each GVF as a question of its own.
const maxQuestions = 200

// maxNamed bounds the series that name a quarantined GVF.
const maxNamed = 100

var predictionSpread = []gauge[live.Spread]{
	{"horde_prediction_mean", "Mean prediction over every step of the export window.", live.Spread.Mean},
	{"horde_prediction_min", "Least prediction in the export window.", live.Spread.Min},
	{"horde_prediction_max", "Greatest prediction in the export window.", live.Spread.Max},
}

var readingSpread = []gauge[live.Spread]{
	{"horde_reading_mean", "Mean reading over every step of the export window.", live.Spread.Mean},
	{"horde_reading_min", "Least reading in the export window.", live.Spread.Min},
	{"horde_reading_max", "Greatest reading in the export window.", live.Spread.Max},
}

var checkGauges = []gauge[horde.Check]{
	{"horde_gvf_verified", "1 once enough returns have been seen to measure the GVF's error.",
		func(c horde.Check) float64 { return oneIf(c.Verified) }},
	{"horde_gvf_error", "RMS error against real returns, in the prediction's units. Absent until verified.",
		func(c horde.Check) float64 { return c.Error }},
	{"horde_gvf_mean_baseline_error", "RMS error of predicting the average so far. Absent until verified.",
		func(c horde.Check) float64 { return c.MeanError }},
	{"horde_gvf_hold_baseline_error", "RMS error of predicting that the cumulant stays as it is. Absent until verified.",
		func(c horde.Check) float64 { return c.HoldError }},
	{"horde_gvf_samples", "Returns behind the GVF's errors.",
		func(c horde.Check) float64 { return c.Samples }},
	{"horde_gvf_events", "Changes of the cumulant and terminations behind the GVF's errors.",
		func(c horde.Check) float64 { return c.Events }},
	{"horde_gvf_coverage_ratio", "Share of those returns that was seen to its end.",
		func(c horde.Check) float64 { return c.Coverage }},
	{"horde_gvf_rupee", "Estimate of the root projected Bellman error. Only gradient learners have it.",
		func(c horde.Check) float64 { return c.RUPEE }},
	{"horde_gvf_surprise", "Unexpected TD error: near 0 as usual, 1 or more is an alarm.",
		func(c horde.Check) float64 { return c.Surprise }},
}

var questionGauges = tallyGauges("horde_question_", "the question")

var hordeGauges = tallyGauges("horde_", "the horde")

func tallyGauges(prefix, whole string) []gauge[live.Tally] {
	return []gauge[live.Tally]{
		{prefix + "gvfs", "GVFs in " + whole + ".",
			func(t live.Tally) float64 { return float64(t.GVFs) }},
		{prefix + "gvfs_verified", "GVFs in " + whole + " whose error has been measured.",
			func(t live.Tally) float64 { return float64(t.Verified) }},
		{prefix + "gvfs_beating_baselines", "GVFs in " + whole + " with less error than both baselines.",
			func(t live.Tally) float64 { return float64(t.Better) }},
		{prefix + "gvfs_surprised", "GVFs in " + whole + " whose surprise is an alarm.",
			func(t live.Tally) float64 { return float64(t.Alarmed) }},
		{prefix + "gvfs_quarantined", "GVFs in " + whole + " that diverged and are withheld.",
			func(t live.Tally) float64 { return float64(t.Quarantined) }},
		{prefix + "relative_error", "Median over " + whole + " of error divided by the better baseline's. Absent until verified.",
			func(t live.Tally) float64 { return t.RelativeError }},
		{prefix + "surprise", "Greatest surprise in " + whole + ".",
			func(t live.Tally) float64 { return t.Surprise }},
	}
}

// Series returns the most series that a scrape can hold about a horde. About a hundred more describe the process.
func Series(plan live.Plan, sensors int) int {
	return len(plan.Predictions) + plan.Control +
		len(plan.Detail)*(len(predictionSpread)+len(checkGauges)) +
		min(plan.Questions, maxQuestions)*len(questionGauges) + len(hordeGauges) +
		sensors*(len(readingSpread)+2) + 2
}

// learning holds the series of one View.
type learning struct {
	view    *live.View
	control []int // the exported GVFs that have a greedy action

	prediction, greedy, reading, sensorStale, sensorSurprise, stepMax, still *family
	predictionSpread, readingSpread                                          group[live.Spread]
	checks                                                                   group[horde.Check]
	questions, whole                                                         group[live.Tally]
	families                                                                 []*family
}

func newLearning(view *live.View) *learning {
	l := &learning{view: view}
	for _, i := range view.Control {
		if _, exported := slices.BinarySearch(view.Plan.Predictions, i); exported {
			l.control = append(l.control, i)
		}
	}
	labels := labeler{}
	var sensors, questions []labelSet
	for _, sensor := range view.Sensors {
		sensors = append(sensors, labels.set("sensor", sensor.Name))
	}
	for _, question := range view.Questions[:min(len(view.Questions), maxQuestions)] {
		questions = append(questions, labels.set("question", question.Name))
	}
	detail := gvfLabels(labels, view, view.Plan.Detail)

	l.prediction = newFamily("horde_prediction", "A GVF's newest prediction. Absent while the robot is silent, or the GVF is quarantined or depends on a stale sensor.",
		gvfLabels(labels, view, view.Plan.Predictions))
	l.greedy = newFamily("horde_greedy_action", "The action that a control GVF recommends, as its position in the config's actions, from 0.",
		gvfLabels(labels, view, l.control))
	l.reading = newFamily("horde_reading", "A sensor's newest reading. Absent while the robot is silent or the sensor is stale.", sensors)
	l.sensorStale = newFamily("horde_sensor_stale", "1 for a sensor that has stopped reporting while others go on, or is derived from one.", sensors)
	l.sensorSurprise = newFamily("horde_sensor_surprise", "Greatest surprise among the GVFs that ask about the sensor.", sensors)
	l.stepMax = newFamily("horde_step_duration_max_seconds", "Longest step in the export window.", []labelSet{nil})
	l.still = newFamily("horde_still", "1 while the robot is at rest: no reading has lately changed by more than its noise. Absent while it is silent.", []labelSet{nil})
	l.predictionSpread = newGroup(predictionSpread, detail)
	l.readingSpread = newGroup(readingSpread, sensors)
	l.checks = newGroup(checkGauges, detail)
	l.questions = newGroup(questionGauges, questions)
	l.whole = newGroup(hordeGauges, []labelSet{nil})
	l.families = slices.Concat([]*family{l.prediction, l.greedy, l.reading, l.sensorStale, l.sensorSurprise, l.stepMax, l.still},
		l.predictionSpread.families, l.readingSpread.families, l.checks.families, l.questions.families, l.whole.families)
	return l
}

func gvfLabels(labels labeler, view *live.View, gvfs []int) []labelSet {
	sets := make([]labelSet, len(gvfs))
	for j, i := range gvfs {
		name, l := view.GVFs[i].Name, view.GVFs[i].Labels
		sets[j] = labels.set("gvf", name, "horizon", l.Horizon, "policy", l.Policy, "question", l.Question, "sensor", l.Sensor)
	}
	return sets
}

// refill returns the families that have something to say. They are valid until the next call.
func (l *learning) refill(giveWay func()) []*family {
	for _, f := range l.families {
		f.clear()
	}
	summary := l.view.Summary(giveWay)
	giveWay()
	l.view.Read(func(s *live.Snapshot) {
		l.fillEvidence(s, summary)
		if s.Current() {
			l.fillCurrent(s)
		}
	})
	families := append([]*family{l.nameQuarantined(summary.Quarantines)}, l.families...)
	return slices.DeleteFunc(families, func(f *family) bool { return len(f.present) == 0 })
}

// fillCurrent sets what is only true while frames arrive.
func (l *learning) fillCurrent(s *live.Snapshot) {
	for j, i := range l.view.Plan.Predictions {
		l.prediction.set(j, float64(s.Prediction(i)))
	}
	for j, i := range l.control {
		if action := s.GreedyAction(i); action >= 0 {
			l.greedy.set(j, float64(action))
		}
	}
	for j, i := range l.view.Plan.Detail {
		if s.Publishes(i) {
			l.predictionSpread.set(j, s.DetailSpread(j))
		}
	}
	for j, reading := range s.Readings {
		if math.IsNaN(reading) {
			l.sensorStale.set(j, 1)
			continue
		}
		l.reading.set(j, reading)
		l.readingSpread.set(j, s.ReadingSpread(j))
		l.sensorSurprise.set(j, s.SensorSurprise(j))
	}
	l.stepMax.set(0, s.StepTime().Max())
	l.still.set(0, oneIf(s.Still))
}

// fillEvidence sets what stays true of a silent robot. Surprise does not: it is about the present.
func (l *learning) fillEvidence(s *live.Snapshot, summary *live.Summary) {
	surpriseScale := 1.0
	if !s.Current() {
		surpriseScale = math.NaN()
	}
	for j, i := range l.view.Plan.Detail {
		if !s.Withheld(i) {
			check := s.Check(i)
			check.Surprise *= surpriseScale
			l.checks.set(j, check)
		}
	}
	for j, tally := range summary.Questions[:min(len(summary.Questions), maxQuestions)] {
		tally.Surprise *= surpriseScale
		l.questions.set(j, tally)
	}
	all := summary.All
	all.Surprise *= surpriseScale
	l.whole.set(0, all)
}

func (l *learning) nameQuarantined(quarantined []horde.Quarantine) *family {
	gvfs := make([]int, min(len(quarantined), maxNamed))
	for j := range gvfs {
		gvfs[j] = quarantined[j].GVF
	}
	f := newFamily("horde_gvf_quarantined", "1 for a GVF that diverged and is withheld. Only the first 100 are named.",
		gvfLabels(labeler{}, l.view, gvfs))
	for j := range gvfs {
		f.set(j, 1)
	}
	return f
}
