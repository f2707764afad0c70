package process

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// TempDir makes a directory for a server's files, which the caller removes.
// It also removes those left by callers that were killed before they could.
func TempDir() (string, error) {
	prefix := fmt.Sprintf("attune-sandbox-%d-", os.Getuid())
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		var owner int
		if _, err := fmt.Sscanf(entry.Name(), prefix+"%d-", &owner); err != nil || owner <= 0 {
			continue
		}
		if errors.Is(syscall.Kill(owner, 0), syscall.ESRCH) {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
	return os.MkdirTemp("", fmt.Sprintf("%s%d-", prefix, os.Getpid()))
}

// Lock holds dir against other goroutines and processes. The kernel releases
// it if this process dies.
func Lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, ".lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}
