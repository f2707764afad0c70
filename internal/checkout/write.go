package checkout

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"attune.io/attune/internal/edit"
)

// staged is a file's new content, on disk and ready to take its place.
type staged struct {
	edit.File
	// unnamed is the content where the system has files with no name, which no kill can leave
	// behind. Elsewhere the content has a name beside its place.
	unnamed *os.File
	name    string
	// inPlace is set for another user's file, whose owner a new file could not have.
	inPlace bool
}

// stagers is how many files wait for the disk at once.
const stagers = 16

// Write stages every file and then moves each into its place, with its owner and mode.
// A full disk, a read-only directory or the end of the context changes none.
func (c *Checkout) Write(ctx context.Context, files []edit.File) error {
	c.removeLeftovers(files)
	all := make([]*staged, len(files))
	defer func() {
		for _, s := range all {
			c.discard(s)
		}
	}()
	var group errgroup.Group
	group.SetLimit(stagers)
	for i, f := range files {
		all[i] = &staged{File: f}
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			if err := c.stage(all[i]); err != nil {
				return fmt.Errorf("%s: %w", c.Name(f.Path), err)
			}
			return nil
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	return c.commit(all)
}

func (c *Checkout) commit(all []*staged) error {
	way := c.openPassage()
	defer way.close()
	var written []string
	// New files go first, so that no kustomization names one that is missing.
	for _, isNew := range []bool{true, false} {
		for _, s := range all {
			var err error
			switch {
			case (s.Before == nil) != isNew:
				continue
			case s.inPlace:
				err = c.root.WriteFile(s.Path, s.After, 0)
			case s.unnamed != nil:
				err = way.move(s.unnamed, s.Path)
			default:
				err = c.root.Rename(s.name, s.Path)
			}
			if err != nil {
				return fmt.Errorf("%s: %w; written so far: [%s]", c.Name(s.Path), err, strings.Join(written, ", "))
			}
			written = append(written, c.Name(s.Path))
		}
	}
	return nil
}

var errChanged = errors.New("it changed while it was being edited; run the command again")

func (c *Checkout) stage(s *staged) error {
	now, err := c.root.ReadFile(s.Path)
	if missing := errors.Is(err, fs.ErrNotExist); err != nil && !missing {
		return err
	} else if missing != (s.Before == nil) || !bytes.Equal(now, s.Before) {
		return errChanged
	}
	file := c.createUnnamed(path.Dir(s.Path))
	if s.unnamed = file; file == nil {
		s.name = path.Join(path.Dir(s.Path), stagingName())
		if file, err = c.root.OpenFile(s.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return err
		}
		defer file.Close()
	}
	if err := c.inherit(file, s); err != nil {
		return err
	}
	_, err = file.Write(s.After)
	return errors.Join(err, file.Sync())
}

// inherit gives a staged file the owner and mode of the old one. A new file gets its directory's owner if it can.
func (c *Checkout) inherit(file *os.File, s *staged) error {
	if s.Before == nil {
		dir, err := c.root.Stat(path.Dir(s.Path))
		if err == nil && os.Geteuid() == 0 {
			_ = takeOwner(file, dir)
		}
		return err
	}
	old, err := c.root.Stat(s.Path)
	if err != nil {
		return err
	}
	if takeOwner(file, old) == nil {
		return file.Chmod(old.Mode())
	}
	s.inPlace = true
	writable, err := c.root.OpenFile(s.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return writable.Close()
}

func (c *Checkout) discard(s *staged) {
	if s.unnamed != nil {
		_ = s.unnamed.Close()
	} else if s.name != "" {
		_ = c.root.Remove(s.name)
	}
}

func stagingName() string { return ".attune-" + rand.Text() }

var isStagingName = regexp.MustCompile(`^\.attune-[A-Z2-7]{26}$`).MatchString

// removeLeftovers clears up after a run that was killed while a staged file had a name.
func (c *Checkout) removeLeftovers(files []edit.File) {
	dirs := []string{".git"}
	for _, f := range files {
		dirs = append(dirs, path.Dir(f.Path))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		entries, _ := fs.ReadDir(c.root.FS(), dir)
		for _, entry := range entries {
			if isStagingName(entry.Name()) {
				_ = c.root.Remove(path.Join(dir, entry.Name()))
			}
		}
	}
}
