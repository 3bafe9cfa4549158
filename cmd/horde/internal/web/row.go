package web

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/horde/horde/cmd/horde/internal/live"
)

// A rowEncoder writes steps as lines of JSON. Names are quoted once, since a stream repeats them on every step.
type rowEncoder struct {
	view                             *live.View
	gvfs, warnings, sensors, actions [][]byte
}

func newRowEncoder(view *live.View, request live.Request) *rowEncoder {
	e := &rowEncoder{view: view}
	for _, i := range request.GVFs {
		e.gvfs = append(e.gvfs, quote(view.GVFs[i].Name))
	}
	for _, warning := range view.Warnings {
		e.warnings = append(e.warnings, quote(warning.Name))
	}
	for _, sensor := range view.Sensors {
		e.sensors = append(e.sensors, quote(sensor.Name))
	}
	for _, action := range view.Actions {
		e.actions = append(e.actions, quote(action))
	}
	return e
}

func quote(name string) []byte {
	quoted, _ := json.Marshal(name) // a string always can be
	return quoted
}

// appendLine writes a row that followed some lost ones. A row that is no longer current has null for every value.
func (e *rowEncoder) appendLine(line []byte, row *live.Row, lost uint64) []byte {
	current := e.view.Current(row.Arrived)
	known := func(value float64) float64 {
		if !current {
			return math.NaN()
		}
		return value
	}
	withheld := func(j int) bool { return !current || math.IsNaN(float64(row.Predictions[j])) }
	valid, greedy := current, false
	for j := range row.Predictions {
		valid = valid && !withheld(j)
		greedy = greedy || row.Greedy[j] >= 0
	}

	line = strconv.AppendUint(append(line, `{"step":`...), row.Step, 10)
	if row.Arrived.IsZero() {
		line = append(line, `,"time":null`...)
	} else {
		line = strconv.AppendFloat(append(line, `,"time":`...), float64(row.Arrived.UnixMicro())/1e6, 'f', 6, 64)
	}
	line = appendNumber(append(line, `,"age_seconds":`...), age(row.Arrived), 32)
	line = strconv.AppendBool(append(line, `,"valid":`...), valid)
	line = strconv.AppendUint(append(line, `,"lost":`...), lost, 10)
	if row.Gap {
		line = append(line, `,"gap":true`...)
	}
	line = appendObject(line, "predictions", e.gvfs, func(line []byte, j int) []byte {
		return appendNumber(line, known(float64(row.Predictions[j])), 32)
	})
	if len(e.warnings) > 0 {
		line = appendObject(line, "warnings", e.warnings, func(line []byte, j int) []byte {
			return appendNumber(line, known(float64(row.Warnings[j])), 32)
		})
	}
	if greedy {
		line = appendObject(line, "greedy_actions", e.gvfs, func(line []byte, j int) []byte {
			return e.appendAction(line, row.Greedy[j], withheld(j))
		})
	}
	if row.Readings != nil {
		line = e.appendAction(append(line, `,"action":`...), row.Action, !current)
		line = appendObject(line, "readings", e.sensors, func(line []byte, j int) []byte {
			return appendNumber(line, known(row.Readings[j]), 64)
		})
	}
	if row.Transitions != nil {
		line = appendObject(line, "transitions", e.gvfs, func(line []byte, j int) []byte {
			if withheld(j) {
				return append(line, "null"...)
			}
			t := row.Transitions[j]
			line = appendNumber(append(line, `{"cumulant":`...), float64(t.Cumulant), 32)
			line = appendNumber(append(line, `,"gamma":`...), float64(t.Gamma), 32)
			line = appendNumber(append(line, `,"rho":`...), float64(t.Rho), 32)
			return append(line, '}')
		})
	}
	return append(line, "}\n"...)
}

func (e *rowEncoder) appendAction(line []byte, action int, withheld bool) []byte {
	if action < 0 || withheld {
		return append(line, "null"...)
	}
	return append(line, e.actions[action]...)
}

// appendObject adds a field that holds a value for each key.
func appendObject(line []byte, field string, keys [][]byte, appendValue func(line []byte, j int) []byte) []byte {
	line = append(append(append(line, `,"`...), field...), `":{`...)
	for j, key := range keys {
		if j > 0 {
			line = append(line, ',')
		}
		line = appendValue(append(append(line, key...), ':'), j)
	}
	return append(line, '}')
}
