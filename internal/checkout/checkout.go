// Package checkout applies an edit to files on disk, or writes it as a patch.
package checkout

import (
	"context"
	"os"
	"path/filepath"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/engines"
	"attune.io/attune/internal/engines/worker"
)

// Checkout is a directory, or one file, with the tree that surrounds it.
type Checkout struct {
	root *os.Root
	// Scope is the path that was opened, from the root.
	Scope string
	// Dir is the scope, or the directory that holds it.
	Dir string
	// Top is where a patch's and a policy's paths start: the root of the Git
	// repository, or else Dir.
	Top string
}

// Open finds the root above a path: the Git repository's, or else the lowest
// directory that holds the bases of its kustomizations.
func Open(name string) (*Checkout, error) {
	target, err := filepath.Abs(name)
	if err == nil {
		target, err = filepath.EvalSymlinks(target)
	}
	if err != nil {
		return nil, err
	}
	dir := target
	if info, err := os.Stat(target); err == nil && !info.IsDir() {
		dir = filepath.Dir(target)
	}
	top, inGit := gitRoot(dir)
	if !inGit {
		top = withBases(dir)
	}
	relative := func(name string) string {
		name, _ = filepath.Rel(top, name) // both are absolute
		return filepath.ToSlash(name)
	}
	c := &Checkout{Scope: relative(target), Dir: relative(dir), Top: "."}
	if !inGit {
		c.Top = c.Dir
	}
	c.root, err = os.OpenRoot(top)
	return c, err
}

func gitRoot(dir string) (string, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

func withBases(dir string) string {
	for levels := edit.Climb(os.DirFS(dir)); levels > 0; levels-- {
		dir = filepath.Dir(dir)
	}
	return dir
}

// Close releases the directory.
func (c *Checkout) Close() error { return c.root.Close() }

// Edit works out the changes, and writes nothing.
func (c *Checkout) Edit(ctx context.Context, targets []edit.Target) (edit.Result, error) {
	return engines.Apply(ctx, worker.Self, c.root.FS(), c.Scope, targets)
}

// Autoscalers returns the HPAs that the files have for the targets.
func (c *Checkout) Autoscalers(targets []edit.Target) (map[edit.Workload][]edit.Autoscaler, error) {
	return edit.Autoscalers(c.root.FS(), c.Scope, targets)
}

// Name gives a file's path from Top.
func (c *Checkout) Name(file string) string {
	if name, err := filepath.Rel(c.Top, file); err == nil {
		return filepath.ToSlash(name)
	}
	return file
}
