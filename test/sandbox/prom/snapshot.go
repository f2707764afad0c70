package prom

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
)

// Save copies a Prometheus's samples, as blocks, into a new directory.
func (s *Server) Save(ctx context.Context, dir string) error {
	if err := s.post(ctx, "/api/v1/admin/tsdb/snapshot", http.Header{}, http.NoBody); err != nil {
		return fmt.Errorf("take a snapshot: %w", err)
	}
	// Their names begin with the time.
	snapshots, err := filepath.Glob(filepath.Join(s.dir, "data", "snapshots", "*"))
	if err != nil || len(snapshots) == 0 {
		return fmt.Errorf("no snapshot was left in %s", s.dir)
	}
	return os.CopyFS(dir, os.DirFS(snapshots[len(snapshots)-1]))
}

// Load replaces a Prometheus's samples with those that Save left in a directory.
func (s *Server) Load(ctx context.Context, dir string) error {
	s.process.Kill()
	data := filepath.Join(s.dir, "data")
	if err := os.RemoveAll(data); err != nil {
		return err
	}
	if err := os.CopyFS(data, os.DirFS(dir)); err != nil {
		return err
	}
	return s.Resume(ctx)
}
