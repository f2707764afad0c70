package programs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const downloadTimeout = 10 * time.Minute

func download(name Program, from release) source {
	return source{name: "its project", origin: from.url, install: func(ctx context.Context, dir string) (string, error) {
		content, err := fetchVerified(ctx, from)
		if err == nil && from.member != "" {
			content, err = extract(content, from.member)
		}
		if err != nil {
			return "", err
		}
		executable := filepath.Join(dir, string(name))
		return executable, writeExecutable(executable, content)
	}}
}

// writeExecutable keeps other goroutines from forking while the file is open:
// a child that held the descriptor would make the file "busy" to run.
func writeExecutable(path string, content []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, content, 0o755)
}

func fetchVerified(ctx context.Context, from release) ([]byte, error) {
	list, err := fetch(ctx, from.checksums)
	if err != nil {
		return nil, err
	}
	want := checksumOf(path.Base(from.url), string(list))
	if want == "" {
		return nil, fmt.Errorf("%s has no checksum for %s", from.checksums, path.Base(from.url))
	}
	content, err := fetch(ctx, from.url)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(content)
	if got := hex.EncodeToString(sum[:]); !strings.EqualFold(got, want) {
		return nil, fmt.Errorf("%s has SHA-256 %s, but the project lists %s", from.url, got, want)
	}
	return content, nil
}

// checksumOf reads sha256sum output, or a file that holds a bare digest.
func checksumOf(file, list string) string {
	if fields := strings.Fields(list); len(fields) == 1 {
		return fields[0]
	}
	for line := range strings.Lines(list) {
		if fields := strings.Fields(line); len(fields) == 2 && strings.TrimPrefix(fields[1], "*") == file {
			return fields[0]
		}
	}
	return ""
}

func fetch(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}

func extract(archive []byte, member string) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, fmt.Errorf("read the archive: %w", err)
	}
	files := tar.NewReader(unzipped)
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("the archive holds no %s", member)
		}
		if err != nil {
			return nil, fmt.Errorf("read the archive: %w", err)
		}
		if header.Typeflag == tar.TypeReg && path.Base(header.Name) == member {
			return io.ReadAll(files)
		}
	}
}
