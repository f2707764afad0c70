package checkout

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"attune.io/attune/internal/edit"
)

func TestWriteKeepsTheOwner(t *testing.T) {
	dir, c, result := overlay(t)
	// Only root can give a file away; anyone else can at least keep it.
	owner, group := os.Getuid(), os.Getgid()
	if owner == 0 {
		owner, group = 1234, 5678
	}
	must(t, os.Chown(filepath.Join(dir, "prod"), owner, group))
	must(t, os.Chown(filepath.Join(dir, "prod", "kustomization.yaml"), owner, group))
	must(t, c.Write(t.Context(), result.Files))
	for _, f := range result.Files {
		var stat syscall.Stat_t
		if must(t, syscall.Stat(filepath.Join(dir, f.Path), &stat)); int(stat.Uid) != owner || int(stat.Gid) != group {
			t.Errorf("%s belongs to %d:%d", f.Path, stat.Uid, stat.Gid)
		}
	}
}

func manyFiles() (files []edit.File) {
	for i := range 200 {
		files = append(files, edit.File{Path: fmt.Sprint(i, ".yaml"), Before: []byte("old"), After: []byte("new")})
	}
	return files
}

// The writer is a second copy of this test. It is killed once it has read a file to stage it, or has replaced one.
func TestAKillLeavesEachFileWholeAndNoOther(t *testing.T) {
	const variable = "WRITE_TO"
	if dir := os.Getenv(variable); dir != "" {
		c, err := Open(dir)
		must(t, err)
		must(t, c.Write(context.Background(), manyFiles()))
		return
	}
	for name, event := range map[string]uint32{"staging": unix.IN_MODIFY, "moving": unix.IN_MOVED_TO} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for _, f := range manyFiles() {
				must(t, os.WriteFile(filepath.Join(dir, f.Path), f.Before, 0o600))
			}
			fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
			must(t, err)
			events := os.NewFile(uintptr(fd), "events")
			_, err = unix.InotifyAddWatch(fd, dir, event)
			must(t, err)
			writer := exec.Command(os.Args[0], "-test.run=^TestAKillLeavesEachFileWholeAndNoOther$")
			writer.Env = []string{variable + "=" + dir, "TMPDIR=" + t.TempDir()}
			must(t, writer.Start())
			ended := make(chan error)
			go func() { err := writer.Wait(); _ = events.Close(); ended <- err }()
			_, _ = events.Read(make([]byte, 4096))
			_ = writer.Process.Kill()
			if <-ended; writer.ProcessState.ExitCode() > 0 {
				t.Fatal("the writer failed")
			}

			entries, err := os.ReadDir(dir)
			if must(t, err); len(entries) != len(manyFiles()) {
				t.Errorf("there are %d files, the first %s", len(entries), entries[0].Name())
			}
			for _, entry := range entries {
				if content, _ := os.ReadFile(filepath.Join(dir, entry.Name())); string(content) != "old" && string(content) != "new" {
					t.Errorf("%s holds %q", entry.Name(), content)
				}
			}
		})
	}
}
