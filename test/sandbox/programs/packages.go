package programs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func (f finder) condaForge(name Program, spec string) source {
	return source{name: "conda-forge", origin: spec, pinned: true, install: func(ctx context.Context, dir string) (string, error) {
		prefix := filepath.Join(dir, "env")
		err := run(ctx, dir, "micromamba", "create", "--quiet", "--yes", "--no-deps",
			"--root-prefix", filepath.Join(f.dir, "mamba"), "--prefix", prefix,
			"--override-channels", "--channel", "conda-forge", spec)
		if err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(filepath.Join(prefix, "bin", string(name)))
	}}
}

func (f finder) debian(name Program, pkg string) source {
	return source{name: "apt", origin: pkg, install: func(ctx context.Context, dir string) (string, error) {
		if err := f.downloadDeb(ctx, dir, pkg); err != nil {
			return "", err
		}
		debs, _ := filepath.Glob(filepath.Join(dir, "*.deb"))
		if len(debs) != 1 {
			return "", fmt.Errorf("apt-get download left %d packages, not one", len(debs))
		}
		if err := run(ctx, dir, "dpkg", "-x", debs[0], "root"); err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(filepath.Join(dir, "root", "usr", "bin", string(name)))
	}}
}

func goModule(name Program, args []string) source {
	return source{name: "its Go module", origin: args[len(args)-1], install: func(ctx context.Context, dir string) (string, error) {
		return filepath.Join(dir, string(name)), run(ctx, dir, "env", slices.Concat([]string{"GOBIN=" + dir, "go", "install"}, args)...)
	}}
}

// downloadDeb falls back to package lists of its own when the system's are
// absent or stale, since refreshing those needs root.
func (f finder) downloadDeb(ctx context.Context, dir, pkg string) error {
	err := run(ctx, dir, "apt-get", "-qq", "download", pkg)
	if err == nil || errors.Is(err, exec.ErrNotFound) {
		return err
	}
	lists, cache := filepath.Join(f.dir, "apt", "lists"), filepath.Join(f.dir, "apt", "cache")
	for _, parent := range []string{lists, filepath.Join(cache, "archives")} {
		if err := os.MkdirAll(filepath.Join(parent, "partial"), 0o755); err != nil {
			return err
		}
	}
	private := []string{"-qq", "-o", "Dir::State::Lists=" + lists, "-o", "Dir::Cache=" + cache}
	// One unreachable third-party source fails the update but not the download.
	updateErr := run(ctx, dir, "apt-get", slices.Concat(private, []string{"update"})...)
	if err := run(ctx, dir, "apt-get", slices.Concat(private, []string{"download", pkg})...); err != nil {
		return errors.Join(updateErr, err)
	}
	return nil
}

func run(ctx context.Context, dir, command string, args ...string) error {
	cmd := exec.CommandContext(ctx, command, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w %s", command, err, strings.TrimSpace(string(output)))
	}
	return nil
}
