package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/auto"
)

// keyDepth is how far a key looks through predictions of predictions. A fixed number of rounds
// gives cycles a key too.
const keyDepth = 16

// Keys identifies each GVF by what it asks: its cumulant, continuation and policy, and what the GVFs
// that those read ask. Checkpoints store keys, so they must not change between releases.
func (p *Plan) Keys() [][16]byte {
	keys := make([][16]byte, len(p.Wiring))
	var text []byte
	digest := func() [16]byte {
		sum := sha256.Sum256(text)
		return [16]byte(sum[:16])
	}
	var readers []int
	for gvf, w := range p.Wiring {
		text = append(text[:0], "predict"...)
		for _, part := range [...]string{p.program.about[w.Cumulant].text, p.program.about[w.Gamma].text, w.target.text} {
			text = append(append(text, 0), part...)
		}
		keys[gvf] = digest()
		reads := p.Reads(gvf)
		if len(reads[0])+len(reads[1])+len(reads[2]) > 0 {
			readers = append(readers, gvf)
		}
	}

	next := make([][16]byte, len(readers))
	var sources []string
	for range keyDepth {
		for i, reader := range readers {
			sources = sources[:0]
			for _, reads := range p.Reads(reader) {
				for _, gvf := range reads {
					scaled := binary.LittleEndian.AppendUint32(keys[gvf][:], math.Float32bits(p.Scale(gvf)))
					sources = append(sources, string(scaled)+p.GVFs[gvf].Name)
				}
			}
			slices.Sort(sources) // the order of the GVFs must not matter
			text = append(text[:0], keys[reader][:]...)
			for _, source := range sources {
				text = append(text, source...)
			}
			next[i] = digest()
		}
		for i, reader := range readers {
			keys[reader] = next[i]
		}
	}
	// On-policy auto's weights are relative to the cumulant's mean, so they suit no other learner.
	// With a key of their own they are kept, not overwritten, while another algorithm is tried.
	for gvf, w := range p.Wiring {
		if w.Kind == auto.Kind {
			text = append(append(text[:0], keys[gvf][:]...), auto.Kind.Name...)
			keys[gvf] = digest()
		}
	}
	return keys
}

// Meanings returns a function that sums up what a GVF's answer depends on besides its key and the features'
// fingerprint: the period, and how the sensors of its question and of the features are read.
// Checkpoints store it, so it must not change between releases.
func (p *Plan) Meanings() func(gvf int) [24]byte {
	scope, everySensor := p.program.scope, make([]int, len(p.Spec.Sensors))
	for i := range everySensor {
		everySensor[i] = i
	}
	ofFeatures, ofAll := scope.Digest(p.featureSensors, p.definitions), scope.Digest(everySensor, p.definitions)
	return func(gvf int) (meaning [24]byte) {
		ofQuestion := ofAll // a prediction may depend on any
		if ofAll != 0 && !p.readsPredictions(gvf) {
			ofQuestion = scope.Digest(p.Sensors(gvf), p.definitions)
		}
		for i, part := range [...]uint64{uint64(p.Spec.Period), ofFeatures, ofQuestion} {
			binary.LittleEndian.PutUint64(meaning[8*i:], part)
		}
		return meaning
	}
}
