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
