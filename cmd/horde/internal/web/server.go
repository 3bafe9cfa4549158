// Package web serves a live.Board: the page, the JSON API, metrics and health. No request changes anything.
package web

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	toolkit "github.com/prometheus/exporter-toolkit/web"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"
	"go.yaml.in/yaml/v4"

	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/cmd/horde/internal/metrics"
)

// The limits on clients.
const (
	maxConnections = 256
	maxScrapes     = 4
	maxQueries     = 4
	maxStreams     = 32
	maxHeaderBytes = 256 << 10 // room for the names of maxStreamGVFs

	readTimeout  = 10 * time.Second
	writeTimeout = 30 * time.Second
	idleTimeout  = 2 * time.Minute
	queueTimeout = 5 * time.Second
)

//go:embed page
var pageFiles embed.FS

// Options say where and how to serve.
type Options struct {
	Address    string
	WebConfig  string   // exporter-toolkit's file for TLS and basic auth
	Hosts      []string // more names that requests may be addressed to
	Log        *zap.Logger
	Collectors []prometheus.Collector // served beside the board's metrics
}

// A Server has its port but may not be serving yet.
type Server struct {
	board    *live.Board
	options  Options
	listener net.Listener
	security security
}

// security is what a web config turns on.
type security struct {
	TLS struct {
		Cert     string `yaml:"cert"`
		CertFile string `yaml:"cert_file"`
	} `yaml:"tls_server_config"`
	Users map[string]string `yaml:"basic_auth_users"`
}

func (s security) encrypted() bool { return s.TLS.Cert != "" || s.TLS.CertFile != "" }

func readSecurity(path string) (s security, err error) {
	if path == "" {
		return s, nil
	}
	if err := toolkit.Validate(path); err != nil {
		return s, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	return s, yaml.Unmarshal(text, &s)
}

// Listen checks the web config and opens the port.
func Listen(board *live.Board, options Options) (*Server, error) {
	security, err := readSecurity(options.WebConfig)
	if err != nil {
		return nil, fmt.Errorf("web config %s: %w", options.WebConfig, err)
	}
	listener, err := net.Listen("tcp", options.Address)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with --listen)", err)
	}
	if options.Log == nil {
		options.Log = zap.NewNop()
	}
	s := &Server{board: board, options: options, listener: listener, security: security}
	if !s.address().IP.IsLoopback() && len(security.Users) == 0 {
		options.Log.Warn("anyone on the network can read the sensors and predictions; export.web_config adds a password and TLS")
	}
	return s, nil
}

func (s *Server) address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// URL returns the address of the page, without a final slash.
func (s *Server) URL() string {
	scheme, address := "http://", s.address()
	if s.security.encrypted() {
		scheme = "https://"
	}
	if address.IP.IsUnspecified() {
		return scheme + "localhost:" + strconv.Itoa(address.Port)
	}
	return scheme + address.String()
}

// Close gives up the port of a Server that will not be served.
func (s *Server) Close() error { return s.listener.Close() }

// Serve answers requests until ctx ends, then closes the port and every connection.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:        s.handler(),
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ConnContext:    withConn,
	}
	defer server.Close()
	defer s.listener.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()

	log := slog.New(zapslog.NewHandler(s.options.Log.WithOptions(zap.IncreaseLevel(max(zap.WarnLevel, s.options.Log.Level()))).Core()))
	listener := cappedListener{s.listener.(*net.TCPListener), make(chan struct{}, maxConnections)}
	err := toolkit.Serve(listener, server, &toolkit.FlagConfig{WebConfigFile: &s.options.WebConfig}, log)
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) handler() http.Handler {
	page, err := fs.Sub(pageFiles, "page")
	if err != nil {
		panic(err)
	}
	api, queries := api{s.board}, newGate(maxQueries, queueTimeout, "queries")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /metrics", newGate(maxScrapes, queueTimeout, "scrapes").guard(compressed(metrics.Handler(s.board, s.options.Collectors...))))
	mux.HandleFunc("GET /-/healthy", func(w http.ResponseWriter, _ *http.Request) {
		answerProbe(w, s.board.Health().Alive, "the loop is alive", "the loop is stuck")
	})
	mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, _ *http.Request) {
		answerProbe(w, s.board.Health().Ready, "frames are arriving", "no frames are arriving")
	})
	mux.Handle("GET /api/v1/robot", queries.guard(api.endpoint(api.robot)))
	mux.Handle("GET /api/v1/status", queries.guard(api.endpoint(api.status)))
	mux.Handle("GET /api/v1/gvfs", queries.guard(api.endpoint(api.gvfs)))
	mux.Handle("GET /api/v1/warnings", queries.guard(api.endpoint(api.warnings)))
	mux.Handle("GET /api/v1/predictions", queries.guard(api.endpoint(api.predictions)))
	mux.Handle("GET /api/v1/stream", newGate(maxStreams, 0, "streams").guard(api.endpoint(api.stream)))
	mux.Handle("GET /api/", api.endpoint(unknownEndpoint))

	hosts := hostRule{extra: s.options.Hosts, network: !s.address().IP.IsLoopback()}
	return guardBrowser(hosts, mux)
}

func answerProbe(w http.ResponseWriter, ok bool, yes, no string) {
	if !ok {
		http.Error(w, no, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, yes)
}
