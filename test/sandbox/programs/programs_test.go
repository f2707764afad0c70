package programs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const tool Program = "attune-test-tool"

func script(version string) []byte { return []byte("#!/bin/sh\necho tool v" + version + "\n") }

func tarball(t *testing.T, name string, content []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	files := tar.NewWriter(zipped)
	headerErr := files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))})
	_, writeErr := files.Write(content)
	if err := errors.Join(headerErr, writeErr, files.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// publish serves one release and counts its downloads.
func publish(t *testing.T, content []byte, checksums, member string) (recipe, *atomic.Int32) {
	t.Helper()
	var downloads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sums" {
			_, _ = io.WriteString(w, checksums)
			return
		}
		downloads.Add(1)
		_, _ = w.Write(content)
	}))
	t.Cleanup(server.Close)
	return recipe{oldest: version{2, 3}, before: version{3, 0}, release: func(platform) release {
		return release{url: server.URL + "/tool", checksums: server.URL + "/sums", member: member}
	}}, &downloads
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func TestPathIsPreferredOnlyWhenItsVersionIsUsable(t *testing.T) {
	for onPath, usable := range map[string]bool{"2.3.0": true, "2.10.1": true, "2.2.9": false, "3.0.0": false, "unknown": false} {
		t.Run(onPath, func(t *testing.T) {
			bin := t.TempDir()
			t.Setenv("PATH", bin)
			if err := writeExecutable(filepath.Join(bin, string(tool)), script(onPath)); err != nil {
				t.Fatal(err)
			}
			r, _ := publish(t, script("2.4.0"), digest(script("2.4.0")), "")
			got, err := finder{t.TempDir(), io.Discard}.find(t.Context(), tool, r)
			if err != nil {
				t.Fatal(err)
			}
			if fromPath := filepath.Dir(got) == bin; fromPath != usable {
				t.Errorf("chose %s; want the one on PATH: %t", got, usable)
			}
		})
	}
}

func TestConcurrentCallersShareOneDownload(t *testing.T) {
	archive := tarball(t, "tool-2.4.0/tool-prod", script("2.4.0"))
	r, downloads := publish(t, archive, "00ff  other\r\n"+digest(archive)+" *tool\r\n", "tool-prod")
	f := finder{t.TempDir(), io.Discard}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			path, err := f.find(t.Context(), tool, r)
			if content, _ := os.ReadFile(path); err != nil || !bytes.Equal(content, script("2.4.0")) {
				t.Errorf("got %q, %v", content, err)
			}
		})
	}
	callers.Wait()
	if got := downloads.Load(); got != 1 {
		t.Errorf("%d downloads, want 1", got)
	}
}

func TestABadDownloadIsNotKeptAndTheErrorSaysWhatToInstall(t *testing.T) {
	empty := tarball(t, "README", nil)
	for name, c := range map[string]struct {
		content                  []byte
		checksums, member, cause string
	}{
		"wrong checksum": {script("2.4.0"), digest(nil), "", "but the project lists"},
		"no checksum":    {script("2.4.0"), "00ff  other", "", "has no checksum for tool"},
		"wrong version":  {script("1.0.0"), digest(script("1.0.0")), "", "is v1.0.0"},
		"not in archive": {empty, digest(empty), "tool", "holds no tool"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PATH", t.TempDir())
			r, _ := publish(t, c.content, c.checksums, c.member)
			r.conda, r.debian = "tool=2.4", "tool"
			f := finder{t.TempDir(), io.Discard}
			_, err := f.find(t.Context(), tool, r)
			for _, want := range []string{c.cause, "put version 2.3 or later, before 3.0 on PATH", "micromamba", "apt-get"} {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("error %v lacks %q", err, want)
				}
			}
			if exists(filepath.Join(f.dir, "bin")) {
				t.Error("the failed install was cached")
			}
		})
	}
}
