package replay

import (
	"fmt"
	"io"

	"github.com/horde/horde/cmd/horde/internal/reliance"
)

func (s *Summary) writeReliance(w io.Writer) {
	var table reliance.Table
	for i := range s.GVFs {
		table.Add(s.GVFs[i].Question, s.GVFs[i].ReliesOn)
	}
	if !table.Empty() {
		fmt.Fprintln(w)
		table.Write(w, "", listAll)
	}
}
