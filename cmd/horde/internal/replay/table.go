package replay

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/horde/horde/horde"
)

// A Table writes predictions as CSV: the column "step", then one for each GVF and each warning.
// A withheld prediction is an empty cell.
type Table struct {
	out      io.Writer
	gvfs     []horde.GVF
	warnings []horde.Warning
	started  bool
	buffer   []byte
	used     int
}

const tableBuffer = 256 << 10

// NewTable returns a table that leaves out untouched until it has a row.
func NewTable(out io.Writer, gvfs []horde.GVF, warnings ...horde.Warning) *Table {
	return &Table{out: out, gvfs: gvfs, warnings: warnings, buffer: make([]byte, tableBuffer+2*maxDecimal)}
}

func (t *Table) writeHeader() error {
	header := make([]string, 1, 1+len(t.gvfs))
	header[0] = "step"
	for i := range t.gvfs {
		header = append(header, inert(t.gvfs[i].Name))
	}
	for _, w := range t.warnings {
		header = append(header, inert(w.Name))
	}
	return csv.NewWriter(t.out).WriteAll([][]string{header})
}

// inert keeps a spreadsheet from taking a name for a formula.
func inert(name string) string {
	if start := strings.TrimLeft(name, " \t\r\n"); start != "" && strings.ContainsAny(start[:1], "=+-@") {
		return "'" + name
	}
	return name
}

// Write adds a row.
func (t *Table) Write(step uint64, predictions []float32, warnings ...float32) error {
	if !t.started {
		t.started = true
		if err := t.writeHeader(); err != nil {
			return err
		}
	}
	buffer := t.buffer
	used := len(strconv.AppendUint(buffer[:t.used], step, 10))
	for _, values := range [...][]float32{predictions, warnings} {
		for _, value := range values {
			if used >= tableBuffer {
				if _, err := t.out.Write(buffer[:used]); err != nil {
					return err
				}
				used = 0
			}
			buffer[used] = ','
			used += 1 + putDecimal((*[maxDecimal]byte)(buffer[used+1:]), value)
		}
	}
	buffer[used] = '\n'
	t.used = used + 1
	if t.used >= tableBuffer {
		return t.Flush()
	}
	return nil
}

// Flush writes the rows that are still held.
func (t *Table) Flush() error {
	if t.used == 0 {
		return nil
	}
	_, err := t.out.Write(t.buffer[:t.used])
	t.used = 0
	return err
}
