// Package prom runs a real Prometheus, or VictoriaMetrics, for tests and fills
// it with any past, at any time. It needs no Kubernetes.
package prom

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/programs"
)

// Options configures a server. The zero value is a plain Prometheus.
type Options struct {
	// Flags are added to the command line, such as "--query.max-samples=5000".
	Flags []string
	// PathPrefix serves the API under a path, such as "/prometheus".
	PathPrefix string
	// Retention is what Prometheus reports that it keeps, such as "2d". Nothing expires.
	Retention string
	// Config is added to prometheus.yml, for scrape_configs or rule_files.
	Config string
	// VictoriaMetrics runs that server in Prometheus's place.
	VictoriaMetrics bool
}

// Server is a running metrics store. Writes are safe from parallel tests.
type Server struct {
	// URL is the API's base, with the path prefix and no last slash.
	URL string

	options Options
	address string
	dir     string
	process *process.Process
}

// New starts a server that is closed when the test ends.
func New(t testing.TB, options Options) *Server {
	t.Helper()
	s, err := Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// RunTests runs a package's tests with one server, and returns their exit code.
func RunTests(m *testing.M, shared **Server) int {
	server, err := Start(context.Background(), Options{})
	if err != nil {
		fmt.Fprintln(os.Stderr, "FAIL:", err)
		return 1
	}
	defer server.Close()
	*shared = server
	return m.Run()
}

// Start starts an empty server and waits until it is ready. Call Close.
func Start(ctx context.Context, options Options) (*Server, error) {
	address, err := process.ReserveAddress()
	if err != nil {
		return nil, err
	}
	dir, err := process.TempDir()
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + address.String() + options.PathPrefix, options: options, address: address.String(), dir: dir}
	if err := s.Resume(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Stop shuts the server down and keeps its data and port for Resume.
func (s *Server) Stop() error { return s.process.Stop() }

// Resume starts a stopped server again, on the same port and with the same data.
func (s *Server) Resume(ctx context.Context) error {
	program, flags, readyPath := programs.Prometheus, s.prometheusFlags(), "/-/ready"
	if s.options.VictoriaMetrics {
		program, flags, readyPath = programs.VictoriaMetrics, s.victoriaMetricsFlags(), "/health"
	}
	path, err := programs.Path(ctx, program)
	if err != nil {
		return err
	}
	config := "storage: {tsdb: {out_of_order_time_window: 1y}}\n" + s.options.Config
	if err := os.WriteFile(filepath.Join(s.dir, "prometheus.yml"), []byte(config), 0o600); err != nil {
		return err
	}
	cmd := exec.Command(path, append(flags, s.options.Flags...)...)
	cmd.Dir = s.dir
	if s.process, err = process.Start(cmd, filepath.Join(s.dir, "log")); err != nil {
		return err
	}
	return s.process.WaitReady(ctx, http.DefaultClient, s.URL+readyPath)
}

func (s *Server) prometheusFlags() []string {
	return []string{
		"--config.file=prometheus.yml",
		"--storage.tsdb.path=data",
		"--web.listen-address=" + s.address,
		"--web.external-url=" + s.URL,
		"--web.enable-remote-write-receiver",
		"--web.enable-admin-api",
		// The head takes samples up to half a block old on its fast, in-order
		// path, and a block this long is never compacted.
		"--storage.tsdb.min-block-duration=2y",
		"--storage.tsdb.max-block-duration=2y",
		"--storage.tsdb.retention.time=" + cmp.Or(s.options.Retention, "10y"),
	}
}

func (s *Server) victoriaMetricsFlags() []string {
	return []string{
		"-storageDataPath=data",
		"-httpListenAddr=" + s.address,
		"-http.pathPrefix=" + s.options.PathPrefix,
		"-retentionPeriod=12",
	}
}

// Close ends the server and removes its data.
func (s *Server) Close() {
	s.process.Kill()
	_ = os.RemoveAll(s.dir)
}

// Delete removes the samples of every series that matches a selector such as
// {namespace="shop"}. Write replacements under other labels, such as a new Run.
func (s *Server) Delete(ctx context.Context, selector string) error {
	form := url.Values{"match[]": {selector}}.Encode()
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if err := s.post(ctx, "/api/v1/admin/tsdb/delete_series", header, strings.NewReader(form)); err != nil {
		return fmt.Errorf("delete %s: %w", selector, err)
	}
	return nil
}
