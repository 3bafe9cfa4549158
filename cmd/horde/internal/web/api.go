package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/internal/suggest"
)

// maxSuggested is the most names that are searched for one like a mistyped name.
const maxSuggested = 20_000

type api struct{ board *live.Board }

// A call is a request, and the horde that it is about.
type call struct {
	w     http.ResponseWriter
	r     *http.Request
	view  *live.View
	query url.Values
}

type apiError struct {
	status  int
	Message string `json:"error"`
}

func (e *apiError) Error() string { return e.Message }

func (a api) endpoint(answer func(call) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		view := a.board.View()
		if view == nil {
			writeError(w, &apiError{http.StatusServiceUnavailable, "the daemon is starting"})
			return
		}
		query, err := url.ParseQuery(r.URL.RawQuery)
		if err == nil {
			err = answer(call{w, r, view, query})
		}
		if err != nil {
			writeError(w, err)
		}
	})
}

func unknownEndpoint(call) error {
	return &apiError{http.StatusNotFound, "no such endpoint; /api/v1/ has predictions, stream, warnings, gvfs, robot and status"}
}

// writeError takes an error without a status for a mistake in the request.
func writeError(w http.ResponseWriter, err error) {
	failure, ok := errors.AsType[*apiError](err)
	if !ok {
		failure = &apiError{http.StatusBadRequest, err.Error()}
	}
	writeJSON(w, failure.status, failure)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}

// accept refuses other parameters, since a mistyped filter would quietly select everything.
func (c call) accept(parameters ...string) error {
	for key := range c.query {
		if !slices.Contains(parameters, key) {
			return suggest.Unknown("parameter", clip(key), parameters)
		}
	}
	return nil
}

func (c call) flag(key string) (bool, error) {
	text := c.query.Get(key)
	if text == "" {
		return c.query.Has(key), nil
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%s must be true or false", key)
	}
	return value, nil
}

func (c call) count(key string, otherwise, most int) (int, error) {
	if !c.query.Has(key) {
		return otherwise, nil
	}
	value, err := strconv.Atoi(c.query.Get(key))
	if err != nil || value < 0 || value > most {
		return 0, fmt.Errorf("%s must be a whole number from 0 to %d", key, most)
	}
	return value, nil
}

// chooses reports whether the request names any GVFs.
func (c call) chooses() bool { return c.query.Has("gvf") || c.query.Has("question") }

// chosen returns, once each, the GVFs named by the parameters gvf and question, or else all.
func (c call) chosen() ([]int, error) {
	if !c.chooses() {
		all := make([]int, len(c.view.GVFs))
		for i := range all {
			all[i] = i
		}
		return all, nil
	}
	var gvfs []int
	taken := map[int]bool{}
	take := func(indexes ...int) {
		for _, i := range indexes {
			if !taken[i] {
				gvfs, taken[i] = append(gvfs, i), true
			}
		}
	}
	for _, name := range c.query["gvf"] {
		i, ok := c.view.Find(name)
		if !ok {
			return nil, notFound("GVF", name, len(c.view.GVFs), func(i int) string { return c.view.GVFs[i].Name })
		}
		take(i)
	}
	questions := c.view.Questions
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.query["question"]))) {
		q, ok := c.view.FindQuestion(name)
		if !ok {
			return nil, notFound("question", name, len(questions), func(q int) string { return questions[q].Name })
		}
		take(questions[q].GVFs...)
	}
	return gvfs, nil
}

func notFound(kind, name string, count int, nameOf func(int) string) error {
	valid := make([]string, min(count, maxSuggested))
	for i := range valid {
		valid[i] = nameOf(i)
	}
	return &apiError{http.StatusNotFound, suggest.Unknown(kind, clip(name), valid).Error()}
}

// clip bounds the work of suggesting a name.
func clip(name string) string { return name[:min(len(name), 100)] }

// A number is null in JSON when it is not known.
type number float64

func (n number) MarshalJSON() ([]byte, error) { return appendNumber(nil, float64(n), 32), nil }

func appendNumber(text []byte, value float64, bits int) []byte {
	if bits == 32 {
		value = float64(float32(value))
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return append(text, "null"...)
	}
	return strconv.AppendFloat(text, value, 'g', -1, bits)
}
