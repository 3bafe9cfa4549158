package replay

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
)

// The text is for one screen or two. The JSON has everything.
const (
	listAll    = 30 // GVFs or questions
	listOfMany = 6
)

// WriteText writes the summary for people.
func (s *Summary) WriteText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	s.writeRun(w)
	s.writeWarnings(w)
	if s.Verification {
		s.writeQuestions(w)
		s.writeGVFs(w)
		s.writeSurprise(w)
	} else {
		fmt.Fprintln(w, "\nVerification is off, so every GVF is unverified.")
	}
	s.writeQuarantines(w)
	s.writeReliance(w)
	return w.Flush()
}

func count[N int | uint64 | figure](n N) string { return humanize.Comma(int64(n)) }

func counted[N int | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

func duration(seconds float64) time.Duration {
	d := time.Duration(seconds * float64(time.Second))
	if d > time.Minute {
		return d.Round(time.Second)
	}
	return d.Round(time.Millisecond)
}

func (s *Summary) writeRun(w io.Writer) {
	span := ""
	if s.Period > 0 {
		span = fmt.Sprintf(" (%v of the robot's time)", duration(float64(s.Frames)*s.Period))
	}
	fmt.Fprintf(w, "Replayed %s%s in %v: %s on %s.\n",
		counted(s.Frames, "frame"), span, duration(s.Elapsed), counted(len(s.GVFs), "GVF"), counted(s.Features, "feature"))
	if s.RestoredSteps > 0 {
		fmt.Fprintf(w, "Continued from %s learned before.\n", counted(s.RestoredSteps, "step"))
	}

	in := &s.Input
	rejected := count(in.Rejected) + " rejected"
	if in.Rejected > 0 {
		var causes []string
		for _, cause := range slices.Sorted(maps.Keys(in.Causes)) {
			causes = append(causes, count(in.Causes[cause])+" "+cause)
		}
		rejected += " (" + strings.Join(causes, ", ") + ")"
	}
	parts := []string{rejected, count(in.Skipped) + " skipped", counted(in.Gaps, "gap")}
	for _, other := range []struct {
		n          uint64
		noun, fate string
	}{
		{in.Missing, "reading", "missing"}, {in.OutOfRange, "reading", "out of range"},
		{in.Repeated, "frame", "repeated to keep time"}, {in.Merged, "row", "merged into the next"},
	} {
		if other.n > 0 {
			parts = append(parts, counted(other.n, other.noun)+" "+other.fate)
		}
	}
	fmt.Fprintf(w, "Input: %s.\n", strings.Join(parts, ", "))
}

func (s *Summary) writeQuestions(w io.Writer) {
	fmt.Fprintln(w, "\nQUESTION\tGVFS\tVERIFIED\tBEAT BOTH BASELINES\tMEDIAN RATIO")
	questions := 0
	for rest := s.GVFs; len(rest) > 0; questions++ {
		n := 1
		for n < len(rest) && rest[n].Question == rest[0].Question {
			n++
		}
		if questions < listAll {
			writeQuestion(w, rest[0].Question, rest[:n])
		}
		rest = rest[n:]
	}
	if questions > 1 {
		writeQuestion(w, fmt.Sprintf("(all %s)", count(questions)), s.GVFs)
	}
}

func writeQuestion(w io.Writer, name string, results []Result) {
	verified := 0
	var ratios []float64
	for i := range results {
		if results[i].Verified {
			verified++
		}
		if ratio := results[i].ratio(); !math.IsNaN(ratio) {
			ratios = append(ratios, ratio)
		}
	}
	slices.Sort(ratios)
	better, _ := slices.BinarySearch(ratios, 1)
	median := math.NaN()
	if len(ratios) > 0 {
		median = (ratios[(len(ratios)-1)/2] + ratios[len(ratios)/2]) / 2
	}
	fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", name, count(len(results)), count(verified), count(better), ratioText(median))
}

func ratioText(ratio float64) string {
	switch {
	case math.IsNaN(ratio):
		return "-"
	case ratio >= 100:
		return ">100"
	}
	return fmt.Sprintf("%.2f", ratio)
}

// ranked returns the indices of the GVFs that have a ratio, best first.
func (s *Summary) ranked(among []int) []int {
	among = slices.DeleteFunc(slices.Clone(among), func(i int) bool { return math.IsNaN(s.GVFs[i].ratio()) })
	ratios := make([]float64, len(s.GVFs))
	for _, i := range among {
		ratios[i] = s.GVFs[i].ratio()
	}
	slices.SortFunc(among, func(a, b int) int { return cmp.Or(cmp.Compare(ratios[a], ratios[b]), a-b) })
	return among
}

func (s *Summary) writeGVFs(w io.Writer) {
	all := make([]int, len(s.GVFs))
	for i := range all {
		all[i] = i
	}
	const columns = "\tERROR\tAVERAGE SO FAR\tSTAYS AS IS\tRATIO\tSAMPLES\tEVENTS\tSURPRISE\n"
	list := func(title string, gvfs []int) {
		fmt.Fprint(w, title, columns)
		for _, i := range gvfs {
			s.GVFs[i].writeRow(w)
		}
	}
	fmt.Fprintln(w)
	switch ranked := s.ranked(all); {
	case len(all) <= listAll:
		list("GVF", all)
	case len(ranked) == 0:
		list("FIRST GVFS", all[:listOfMany])
	case len(ranked) <= 2*listOfMany:
		list("VERIFIED GVFS", ranked)
	default:
		list("BEST GVFS", ranked[:listOfMany])
		list("WORST GVFS", ranked[len(ranked)-listOfMany:])
	}
	fmt.Fprintln(w, "\nErrors are RMS against the returns that followed. RATIO is the error over the better baseline's: below 1 is good.")
	if len(all) > listAll {
		fmt.Fprintln(w, "--json lists every GVF.")
	}
}

func (r *Result) writeRow(w io.Writer) {
	errors := fmt.Sprintf("%.3g\t%.3g\t%.3g", r.Error, r.MeanError, r.HoldError)
	switch {
	case r.Quarantine != "":
		errors = "quarantined\t-\t-"
	case !r.Verified:
		errors = "unverified\t-\t-"
	}
	fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%.2f\n", r.Name, errors, ratioText(r.ratio()), count(r.Samples), count(r.Events), r.Surprise)
}

func (s *Summary) writeSurprise(w io.Writer) {
	gvfs := 0
	for i := range s.GVFs {
		if s.GVFs[i].AlarmBy != nil {
			gvfs++
		}
	}
	if gvfs == 0 {
		fmt.Fprintln(w, "\nSurprise: no alarm.")
		return
	}
	fmt.Fprintf(w, "\nSurprise: an alarm in %s.\n", counted(gvfs, "GVF"))
	alarmed := slices.DeleteFunc(slices.Clone(s.Sensors), func(r SensorResult) bool { return r.AlarmBy == nil })
	slices.SortStableFunc(alarmed, func(a, b SensorResult) int { return cmp.Compare(b.Surprise, a.Surprise) })
	for _, r := range alarmed[:min(len(alarmed), listOfMany)] {
		fmt.Fprintf(w, "  %s\treached %.3g,\tfirst alarm by step %s\n", r.Name, r.Surprise, count(*r.AlarmBy))
	}
	if len(alarmed) > listOfMany {
		fmt.Fprintf(w, "  and %s\n", counted(len(alarmed)-listOfMany, "more sensor"))
	}
}

func (s *Summary) writeQuarantines(w io.Writer) {
	var lines []string
	total := 0
	for i := range s.GVFs {
		if r := &s.GVFs[i]; r.Quarantine != "" {
			if total++; total <= listOfMany {
				lines = append(lines, fmt.Sprintf("  %s: %s\n", r.Name, r.Quarantine))
			}
		}
	}
	if total == 0 {
		fmt.Fprintln(w, "Quarantined: none.")
		return
	}
	fmt.Fprintf(w, "Quarantined: %s.\n%s", counted(total, "GVF"), strings.Join(lines, ""))
	if total > listOfMany {
		fmt.Fprintf(w, "  and %s more\n", count(total-listOfMany))
	}
}
