// Package checkout applies an edit to files on disk, or writes it as a patch.
package checkout

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"attune.io/attune/internal/edit"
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
func (c *Checkout) Edit(targets []edit.Target) (edit.Result, error) {
	return edit.Apply(c.root.FS(), c.Scope, targets)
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

// Write stages every file beside its place and then renames each there. No file
// is ever half written, and a full disk or a read-only directory changes none.
func (c *Checkout) Write(files []edit.File) error {
	staged := map[string]string{}
	defer func() {
		for _, name := range staged {
			_ = c.root.Remove(name)
		}
	}()
	for _, f := range files {
		staged[f.Path] = path.Join(path.Dir(f.Path), ".attune-"+rand.Text())
		if err := c.stage(f, staged[f.Path]); err != nil {
			return fmt.Errorf("nothing was written: %s: %w", c.Name(f.Path), err)
		}
	}
	var written []string
	// New files go first, so that no kustomization names one that is missing.
	for _, isNew := range []bool{true, false} {
		for _, f := range files {
			if (f.Before == nil) != isNew {
				continue
			}
			if err := c.root.Rename(staged[f.Path], f.Path); err != nil {
				return fmt.Errorf("%s: %w; written so far: [%s]", c.Name(f.Path), err, strings.Join(written, ", "))
			}
			delete(staged, f.Path)
			written = append(written, c.Name(f.Path))
		}
	}
	return nil
}

var errChanged = errors.New("it changed while it was being edited; run the command again")

func (c *Checkout) stage(f edit.File, name string) error {
	now, err := c.root.ReadFile(f.Path)
	if missing := errors.Is(err, fs.ErrNotExist); err != nil && !missing {
		return err
	} else if missing != (f.Before == nil) || !bytes.Equal(now, f.Before) {
		return errChanged
	}
	file, err := c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if info, missing := c.root.Stat(f.Path); missing == nil {
		err = file.Chmod(info.Mode().Perm())
	}
	if err == nil {
		_, err = file.Write(f.After)
	}
	return errors.Join(err, file.Sync(), file.Close())
}
