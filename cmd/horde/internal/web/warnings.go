package web

import (
	"net/http"

	"github.com/horde/horde/cmd/horde/internal/scorecard"
)

type warningList struct {
	Warnings []scorecard.Report `json:"warnings"`
}

// warnings answers with the state and scorecard of each.
func (api) warnings(c call) error {
	if err := c.accept(); err != nil {
		return err
	}
	list := warningList{[]scorecard.Report{}}
	for _, status := range c.view.WarningStatuses() {
		list.Warnings = append(list.Warnings, scorecard.NewReport(status.Scorecard, status.Value))
	}
	writeJSON(c.w, http.StatusOK, list)
	return nil
}
