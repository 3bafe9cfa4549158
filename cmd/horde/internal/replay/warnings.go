package replay

import (
	"fmt"
	"io"

	"github.com/horde/horde/cmd/horde/internal/scorecard"
	"github.com/horde/horde/horde"
)

func (s *Summary) writeWarnings(w io.Writer) {
	if len(s.Warnings) == 0 {
		return
	}
	fmt.Fprintln(w, "\nWARNING\tTHRESHOLD\tEVENTS\tPREVENTED\tCAUGHT\tFALSE ALARMS A MINUTE\tMEDIAN LEAD\tTIME ON")
	for _, r := range s.Warnings {
		writeFigures(w, r.Name, "above", r.Figures)
		if b := r.Baseline; b != nil {
			writeFigures(w, "  best sensor: "+b.Name, b.Direction, b.Figures)
		}
	}
	fmt.Fprintf(w, "\nA warning is off until it has learned from %d events, and those count as missed.\n", horde.FewestEvents)
}

func writeFigures(w io.Writer, name, direction string, f scorecard.Figures) {
	text := func(format string, value *float64, scale float64) string {
		if value == nil {
			return "-"
		}
		return fmt.Sprintf(format, *value*scale)
	}
	threshold := string(scorecard.Learning)
	if f.Threshold != nil {
		threshold = fmt.Sprintf("%s %.4g", direction, *f.Threshold)
	}
	fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", name, threshold, count(f.Events), count(f.Prevented), text("%.1f%%", f.Caught, 100),
		text("%.2f", f.FalseAlarmsPerMinute, 1), text("%.2fs", f.MedianLead, 1), text("%.1f%%", f.TimeOn, 100))
}
