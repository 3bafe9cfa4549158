// Package metrics serves a live.Board to Prometheus.
//
// A registry would allocate, check and sort every series on every scrape, which costs more than the
// learning does. So the numerous series are built once for each set of GVFs, and handed to
// client_golang's handler through its interface for gatherers that reuse their memory. For the text
// format, which is what Prometheus usually asks for, their encoded labels are kept as well.
package metrics

// The dashboards query these metrics.
//go:generate go run -C ../../../../deploy/grafana/generate . ../dashboards

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/horde/horde/cmd/horde/internal/live"
)

// A scrape gives way to steps between pieces of these sizes, each some tens of microseconds of work.
const (
	seriesPerPiece = 512
	bytesPerPiece  = 128 << 10
)

// Handler serves the board's metrics, those of the process, and any extra ones. It does not compress.
func Handler(board *live.Board, extra ...prometheus.Collector) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(healthCollector{board}, warningCollector{board}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(extra...)
	g := &gatherer{board: board, registry: registry}
	options := promhttp.HandlerOpts{DisableCompression: true, ErrorHandling: promhttp.ContinueOnError, Registry: registry}
	everything, registered := promhttp.HandlerForTransactional(g, options), promhttp.HandlerFor(registry, options)

	var spare atomic.Pointer[bytes.Buffer] // a sync.Pool would lose it between scrapes
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := spare.Swap(nil)
		if body == nil {
			body = new(bytes.Buffer)
		}
		defer spare.Store(body)
		body.Reset()

		giveWay := board.Pacer()
		giveWay()
		held := &heldResponse{Buffer: body, header: w.Header(), status: http.StatusOK}
		if expfmt.NegotiateAccept(r.Header, expfmt.DefaultAcceptedFormats()...).FormatType() == expfmt.TypeTextPlain && !r.URL.Query().Has("name[]") {
			registered.ServeHTTP(held, r)
			g.writeText(body, giveWay)
		} else {
			everything.ServeHTTP(held, r)
		}

		w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
		w.WriteHeader(held.status)
		for piece := range slices.Chunk(body.Bytes(), bytesPerPiece) {
			giveWay()
			if _, err := w.Write(piece); err != nil {
				return
			}
		}
	})
}

// A heldResponse keeps a scrape in memory, so that a slow scraper does not hold the gatherer against the others.
type heldResponse struct {
	*bytes.Buffer
	header http.Header
	status int
}

func (h *heldResponse) Header() http.Header    { return h.header }
func (h *heldResponse) WriteHeader(status int) { h.status = status }

// A gatherer serves one scrape at a time, which also keeps scrapes to one core.
type gatherer struct {
	board    *live.Board
	registry *prometheus.Registry

	mu       sync.Mutex
	learning *learning
}

// refill needs mu, which also guards what it returns.
func (g *gatherer) refill(giveWay func()) []*family {
	view := g.board.View()
	if view == nil {
		return nil
	}
	if g.learning == nil || g.learning.view != view {
		g.learning = newLearning(view)
	}
	return g.learning.refill(giveWay)
}

func (g *gatherer) Gather() (families []*dto.MetricFamily, done func(), err error) {
	g.mu.Lock()
	families, err = g.registry.Gather()
	for _, f := range g.refill(g.board.Pacer()) {
		families = append(families, f.gathered())
	}
	slices.SortFunc(families, func(a, b *dto.MetricFamily) int { return strings.Compare(a.GetName(), b.GetName()) })
	return families, g.mu.Unlock, err
}

func (g *gatherer) writeText(out *bytes.Buffer, giveWay func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, f := range g.refill(giveWay) {
		f.writeText(out, giveWay)
	}
}
