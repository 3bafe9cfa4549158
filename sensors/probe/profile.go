package probe

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/horde/horde/sensors/wire"
)

// mostWords is the most words that a field may have and still be a category.
const mostWords = 32

// A profile sums up one field's values.
type profile struct {
	wire.Field
	mentions int
	since    int // the line of the first mention

	count        int // of usable values
	first, last  float64
	low, high    float64 // of all but the first
	ups, downs   int
	ones, zeros  int
	lastLine     int // of the last usable value
	linesAtOne   int // before that line, with each value held until the next
	fraction     bool
	leaps        bool    // it has gone up by over half of 16 bits at once
	wrapsAt      float64 // the power of two that explains every fall so far
	oddFalls     int     // falls that none explains
	nearZero     int     // 16-bit values just above 0
	nearOverflow int     // and just below 65536
	belowTop     bool    // some of those are not 65535
	words        map[string]bool
}

func (p *profile) add(v float64, word []byte, line int) {
	if p.mentions++; p.mentions == 1 {
		p.since = line
	}
	if p.Kind == wire.Word && len(word) > 0 && len(p.words) <= mostWords && !p.words[string(word)] {
		if p.words == nil {
			p.words = map[string]bool{}
		}
		p.words[string(word)] = true
	}
	if !(math.Abs(v) <= math.MaxFloat32) {
		return
	}
	p.linesAtOne, p.lastLine = p.heldAtOne(line), line
	switch p.count++; p.count {
	case 1:
		p.first, p.last, p.low, p.high = v, v, v, v
	case 2:
		p.low, p.high = v, v
	}
	switch {
	case v > p.last:
		p.ups++
		p.leaps = p.leaps || v-p.last > 1<<15 && v < 1<<16
	case v < p.last:
		p.fall(v)
	}
	switch {
	case v == 0:
		p.zeros++
	case v == 1:
		p.ones++
	case v != math.Trunc(v):
		p.fraction = true
	}
	const near = 1 << 13
	if v >= 0 && v < near {
		p.nearZero++
	} else if v < 1<<16 && v >= 1<<16-near {
		p.nearOverflow++
		p.belowTop = p.belowTop || v < 1<<16-1
	}
	if p.last = v; v < p.low {
		p.low = v
	} else if v > p.high {
		p.high = v
	}
}

func (p *profile) fall(to float64) {
	p.downs++
	for _, wrap := range [...]float64{1 << 8, 1 << 16, 1 << 32} {
		if fall := p.last - to; fall < wrap && fall > wrap*7/8 {
			p.wrapsAt = wrap
			return
		}
	}
	p.oddFalls++
}

// firstIsOutlier tells whether the first value lies outside all the others.
func (p *profile) firstIsOutlier() bool { return p.first < p.low || p.first > p.high }

// rises tells whether the field goes up, apart from wraps and the odd reset.
func (p *profile) rises() bool { return p.ups >= 2 && p.oddFalls*10 <= p.ups }

// counts tells whether the field is a counter: it goes up at nearly every line, or it wraps.
func (p *profile) counts() bool {
	const enough = 10
	steady := p.ups >= enough && 100*(p.ups+p.downs) >= 98*(p.count-1) && p.oddFalls*200 <= p.ups
	wraps := p.wrapsAt > 1<<8 && p.oddFalls == 0 && p.ups >= enough*p.downs
	return !p.fraction && !p.leaps && (steady || wraps)
}

func (p *profile) isFlag() bool { return p.count > 0 && p.ones+p.zeros == p.count }

// heldAtOne counts the lines before the given one on which the field stood at 1. Its mentions would not do,
// as a flag may be printed only when it changes.
func (p *profile) heldAtOne(line int) int {
	if p.last == 1 {
		return p.linesAtOne + line - p.lastLine
	}
	return p.linesAtOne
}

// isUnsigned16 tells whether small signed values were written as unsigned ones, so that -1 reads 65535.
// 65535 alone is more likely a sensor's way of saying that it has no reading.
func (p *profile) isUnsigned16() bool {
	return !p.fraction && p.nearZero+p.nearOverflow == p.count && p.nearZero > 0 && p.nearOverflow*10 > p.count && p.belowTop
}

// sortedWords gives each word once, whatever its letter case.
func (p *profile) sortedWords() []string {
	words := slices.Sorted(maps.Keys(p.words))
	if len(words) > mostWords {
		return words
	}
	slices.SortStableFunc(words, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return slices.CompactFunc(words, strings.EqualFold)
}
