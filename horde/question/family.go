package question

import (
	"math"
	"strconv"
	"strings"

	"github.com/horde/horde/horde/signal"
)

// A family is a question with its lists checked and spelled out. None of them is empty.
type family struct {
	name      string
	subjects  []choice
	discounts []choice
	untils    []choice
	policies  []choice
	events    bool // each subject also ends its own GVFs
	depth     int  // of action sequences; 0 for any other question
	learning  Learning
}

// A choice is one entry of a list.
type choice struct {
	item   int    // position in the list as it was given
	label  string // for people
	suffix string // what it adds to a GVF's name

	source string       // a cumulant, γ or termination
	expr   *signal.Expr // a subject or termination, compiled; nil for no termination
	scale  float64      // of a discount
	policy *Policy
}

// maxSuffix is the longest text that stands in a name; longer ones are named by their position.
const maxSuffix = 64

func (c *choice) setSuffix(text string) {
	if len(text) > maxSuffix {
		text = "#" + strconv.Itoa(c.item+1)
	}
	c.suffix = "/" + text
}

func (f *family) count() float64 {
	subjects, policies := float64(len(f.subjects)), float64(len(f.policies))
	if f.depth == 0 {
		return subjects * float64(len(f.discounts)) * float64(len(f.untils)) * policies
	}
	sequences := 0.0
	for length := 1; length <= f.depth; length++ {
		sequences += math.Pow(policies, float64(length))
	}
	return subjects * sequences
}

func (f *family) longestName() int {
	longest := func(choices []choice) (n int) {
		for _, c := range choices {
			n = max(n, len(c.suffix))
		}
		return n
	}
	return len(f.name) + longest(f.subjects) + longest(f.discounts) + longest(f.untils) + longest(f.policies)*max(f.depth, 1)
}

// An expansion collects GVFs. Its slices are sized beforehand, so that all labels are one allocation.
type expansion struct {
	gvfs   []GVF
	labels []Labels
}

func (e *expansion) add(gvf GVF, labels Labels) {
	e.labels = append(e.labels, labels)
	gvf.Labels = &e.labels[len(e.labels)-1]
	e.gvfs = append(e.gvfs, gvf)
}

func (f *family) expand(out *expansion) {
	first := len(out.gvfs)
	for _, subject := range f.subjects {
		if f.depth > 0 {
			f.expandSequences(out, subject)
		} else {
			f.expandProduct(out, subject)
		}
	}
	if len(out.gvfs) == first+1 {
		out.gvfs[first].Name = f.name
	}
}

func (f *family) expandProduct(out *expansion, subject choice) {
	ends := make([]string, len(f.untils))
	for i, until := range f.untils {
		switch {
		case !f.events:
			ends[i] = until.source
		case until.expr == nil:
			ends[i] = subject.expr.String()
		default:
			ends[i] = "(" + subject.expr.String() + ") or (" + until.expr.String() + ")"
		}
	}
	for _, discount := range f.discounts {
		for i, until := range f.untils {
			for _, policy := range f.policies {
				out.add(GVF{
					Name:     f.name + subject.suffix + discount.suffix + until.suffix + policy.suffix,
					Cumulant: subject.source,
					Gamma:    discount.source,
					Until:    ends[i],
					Policy:   policy.policy,
					Scale:    discount.scale,
					Learning: f.learning,
				}, Labels{Question: f.name, Sensor: subject.label, Horizon: discount.label, Policy: policy.label})
			}
		}
	}
}

// expandSequences adds the sequences from shortest to longest, each made by putting one action
// before a shorter one.
func (f *family) expandSequences(out *expansion, subject choice) {
	type rest struct{ suffix, label, cumulant string }
	stem := f.name + subject.suffix
	shorter := []rest{{cumulant: subject.source}}
	for length := 1; length <= f.depth; length++ {
		var longer []rest
		for _, action := range f.policies {
			for _, r := range shorter {
				name, label := stem+action.suffix+r.suffix, strings.TrimSpace(action.label+" "+r.label)
				out.add(
					GVF{Name: name, Cumulant: r.cumulant, Gamma: "0", Policy: action.policy, Learning: f.learning},
					Labels{Question: f.name, Sensor: subject.label, Policy: label},
				)
				if length < f.depth {
					longer = append(longer, rest{name[len(stem):], label, signal.Prediction(name)})
				}
			}
		}
		shorter = longer
	}
}
