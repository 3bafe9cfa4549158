// Package reliance tells people which sensors their questions rely on.
package reliance

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/horde/horde/horde"
)

// Text lists sensors with their shares.
func Text(reliance []horde.Reliance) string {
	parts := make([]string, len(reliance))
	for i, r := range reliance {
		parts[i] = fmt.Sprintf("%s %.0f%%", r.Sensor, 100*r.Share)
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}

// A Table averages the reliance of each question's GVFs. The zero value is empty.
type Table struct {
	questions []string
	sums      map[string]*sum
}

type sum struct {
	gvfs   int
	shares map[string]float64
}

// Add adds one GVF of a question.
func (t *Table) Add(question string, reliance []horde.Reliance) {
	if len(reliance) == 0 {
		return
	}
	if t.sums == nil {
		t.sums = map[string]*sum{}
	}
	if t.sums[question] == nil {
		t.questions, t.sums[question] = append(t.questions, question), &sum{shares: map[string]float64{}}
	}
	t.sums[question].gvfs++
	for _, r := range reliance {
		t.sums[question].shares[r.Sensor] += r.Share
	}
}

// Empty reports whether no GVF relies on anything yet.
func (t *Table) Empty() bool { return len(t.questions) == 0 }

// Write writes at most so many questions, in two columns with a tab between them.
func (t *Table) Write(w io.Writer, indent string, most int) {
	const mostSensors = 5
	fmt.Fprintf(w, "%sQUESTION\tRELIES ON\n", indent)
	for _, question := range t.questions[:min(len(t.questions), most)] {
		s := t.sums[question]
		var mean []horde.Reliance
		for _, sensor := range slices.Sorted(maps.Keys(s.shares)) {
			mean = append(mean, horde.Reliance{Sensor: sensor, Share: s.shares[sensor] / float64(s.gvfs)})
		}
		slices.SortStableFunc(mean, func(a, b horde.Reliance) int { return cmp.Compare(b.Share, a.Share) })
		fmt.Fprintf(w, "%s%s\t%s\n", indent, question, Text(mean[:min(len(mean), mostSensors)]))
	}
}
