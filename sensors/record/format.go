package record

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/horde/horde/sensors"
)

// A format turns frames into lines.
type format struct {
	header  []byte
	actions []string // as cells
}

func newFormat(o Options) format {
	header := sensors.RecordingMark
	if o.Period > 0 {
		header += " period=" + o.Period.String()
	}
	header += "\nhorde_time"
	for _, name := range o.Sensors {
		header += "," + cell(name)
	}
	var f format
	for _, name := range o.Actions {
		f.actions = append(f.actions, cell(name))
	}
	if len(f.actions) > 0 {
		header += ",action"
	}
	f.header = []byte(header + "\n")
	return f
}

var notText = regexp.MustCompile(`^[-=+@'.0-9]|^(?i:nan|inf|infinity|ovf|true|false)$`)

// cell keeps a name text: a spreadsheet would run a formula, and a number makes a header look like data.
func cell(name string) string {
	if notText.MatchString(name) {
		name = "'" + name
	}
	if strings.ContainsAny(name, "\",;:=# \t") {
		name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

func (f *format) appendRow(line []byte, r row, readings []float64) []byte {
	if r.gap {
		line = append(line, sensors.GapMark+"\n"...)
	}
	if r.intervened {
		line = append(line, sensors.ReflexMark+"\n"...)
	}
	line = strconv.AppendInt(line, r.time/1000, 10)
	ms := r.time % 1000
	line = append(line, '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10))
	for _, value := range readings {
		line = appendReading(append(line, ','), value)
	}
	if len(f.actions) > 0 {
		line = append(line, ',')
		if r.action >= 0 {
			line = append(line, f.actions[r.action]...)
		}
	}
	return append(line, '\n')
}

// appendReading writes the shortest text that reads back as the same number.
func appendReading(line []byte, value float64) []byte {
	if whole := int64(value); math.Abs(value) < 1e15 && float64(whole) == value {
		return strconv.AppendInt(line, whole, 10)
	}
	return strconv.AppendFloat(line, value, 'g', -1, 64)
}
