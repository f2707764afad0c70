package process_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"attune.io/attune/test/sandbox/process"
)

const parentVariable = "ATTUNE_TEST_BE_PARENT"

// TestMain doubles as a parent to be killed: it starts a child and reports its id and directory.
func TestMain(m *testing.M) {
	if os.Getenv(parentVariable) == "" {
		os.Exit(m.Run())
	}
	dir, err := process.TempDir()
	if err != nil {
		panic(err)
	}
	child, err := process.Start(exec.Command("sleep", "600"), filepath.Join(dir, "log"))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%d %q\n", child.PID(), dir)
	<-child.Done()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAKilledParentLeavesNoChildAndItsDirectoryIsSwept(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	living, err := process.TempDir()
	must(t, err)
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), parentVariable+"=1")
	output, err := parent.StdoutPipe()
	must(t, err)
	must(t, parent.Start())
	var child int
	var abandoned string
	_, err = fmt.Fscanf(bufio.NewReader(output), "%d %q", &child, &abandoned)
	must(t, err)

	must(t, parent.Process.Kill())
	_ = parent.Wait()
	deadline := time.After(time.Minute)
	for {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", child)); err != nil || strings.Contains(string(stat), ") Z ") {
			break
		}
		select {
		case <-deadline:
			t.Fatalf("child %d outlived its parent", child)
		case <-time.After(10 * time.Millisecond):
		}
	}

	_, err = process.TempDir()
	must(t, err)
	if _, err := os.Stat(abandoned); !os.IsNotExist(err) {
		t.Errorf("the dead parent's directory is still there: %v", err)
	}
	if _, err := os.Stat(living); err != nil {
		t.Errorf("a living process's directory was swept: %v", err)
	}
}

func TestAServerThatDiesAtStartIsReportedWithItsLog(t *testing.T) {
	p, err := process.Start(exec.Command("sh", "-c", "echo unknown flag >&2; exit 3"), filepath.Join(t.TempDir(), "log"))
	must(t, err)
	err = p.WaitUntil(t.Context(), func(context.Context) error { return errors.New("not yet") })
	if err == nil || !strings.Contains(err.Error(), "exit status 3") || !strings.Contains(err.Error(), "unknown flag") {
		t.Errorf("got %v, want the status and the log", err)
	}
}
