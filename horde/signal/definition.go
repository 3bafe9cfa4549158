package signal

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// Definitions returns, for each sensor, text that changes whenever the meaning of its readings does:
// its Decoding, or its canonical Expr and the definitions of what that reads. It is empty for a plain field.
// The expressions are returned too, with nil for a sensor that is not derived.
func (s *Scope) Definitions() ([]string, []*Expr, error) {
	texts, exprs := make([]string, len(s.sensors)), make([]*Expr, len(s.sensors))
	for i, sensor := range s.sensors {
		texts[i] = sensor.Decoding
	}
	for i, sensor := range s.sensors {
		if sensor.Expr == "" {
			continue
		}
		expr, err := s.Compile(sensor.Expr)
		if err != nil {
			return nil, nil, fmt.Errorf("sensor %q: %w", sensor.Name, err)
		}
		digest := s.Digest(expr.Sensors(), texts)
		texts[i], exprs[i] = fmt.Sprintf("%s %x", expr, digest), expr
	}
	return texts, exprs, nil
}

// Digest sums up the definitions of some distinct sensors. Neither their order nor a plain field changes it.
func (s *Scope) Digest(sensors []int, definitions []string) (digest uint64) {
	for _, i := range sensors {
		if definitions[i] != "" {
			sum := sha256.Sum256([]byte(s.names[i] + "\x00" + definitions[i]))
			digest += binary.LittleEndian.Uint64(sum[:])
		}
	}
	return digest
}
