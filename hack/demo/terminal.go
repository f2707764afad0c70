package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"attune.io/attune/internal/text"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/programs"
)

// terminal shows commands and their output. After a failure it does nothing more.
type terminal struct {
	sandbox *sandbox.Sandbox
	// bin holds kubectl and the plugin, and nothing else that could shadow a user's programs.
	bin string
	err error
}

func newTerminal(ctx context.Context, s *sandbox.Sandbox, plugin string) (*terminal, error) {
	kubectl, err := programs.Path(ctx, programs.Kubectl)
	if err != nil {
		return nil, err
	}
	bin := filepath.Join(s.Dir, "bin")
	return &terminal{sandbox: s, bin: bin}, errors.Join(
		os.Mkdir(bin, 0o700),
		os.Symlink(kubectl, filepath.Join(bin, "kubectl")),
		os.Symlink(plugin, filepath.Join(bin, filepath.Base(plugin))),
	)
}

func (t *terminal) say(comment string) {
	if t.err == nil {
		fmt.Println("\n" + color.CyanString("# %s", comment))
	}
}

func (t *terminal) kubectl(ctx context.Context, args ...string) {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = text.ShellQuote(arg)
	}
	t.run(ctx, strings.Join(words, " "), args...)
}

func (t *terminal) run(ctx context.Context, shown string, args ...string) {
	if t.err != nil {
		return
	}
	fmt.Println("\n" + color.New(color.Bold).Sprint("$ kubectl ", shown))
	cmd := t.sandbox.Command(ctx, filepath.Join(t.bin, "kubectl"), args...)
	cmd.Env = append(cmd.Env, "PATH="+t.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		t.err = fmt.Errorf("kubectl %s: %w", shown, err)
	}
}
