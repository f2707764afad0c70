package checkout

import (
	"fmt"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// createUnnamed returns nil if the file system has no such files, or /proc is not there to link one.
func (c *Checkout) createUnnamed(dir string) *os.File {
	parent, err := c.root.Open(dir)
	if err != nil {
		return nil
	}
	defer parent.Close()
	fd, err := unix.Openat(int(parent.Fd()), ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), dir)
	if _, err := os.Stat(procPath(file)); err != nil {
		_ = file.Close()
		return nil
	}
	return file
}

func procPath(file *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", file.Fd()) }

// passage is where an unnamed file has a name for an instant, since only a rename can
// replace a file. It is outside the working tree, if the same file system has such a place.
type passage struct {
	root *os.Root
	dirs []*os.File
	temp string
}

func (c *Checkout) openPassage() *passage {
	p := &passage{root: c.root}
	if git, err := c.root.Open(".git"); err == nil {
		p.dirs = append(p.dirs, git)
	}
	p.temp, _ = os.MkdirTemp("", "attune-")
	if temp, err := os.Open(p.temp); err == nil {
		p.dirs = append(p.dirs, temp)
	}
	return p
}

func (p *passage) close() {
	for _, dir := range p.dirs {
		_ = dir.Close()
	}
	_ = os.Remove(p.temp)
}

func (p *passage) move(file *os.File, to string) error {
	parent, err := p.root.Open(path.Dir(to))
	if err != nil {
		return err
	}
	defer parent.Close()
	name := stagingName()
	for _, dir := range append(p.dirs[:len(p.dirs):len(p.dirs)], parent) {
		if err = unix.Linkat(unix.AT_FDCWD, procPath(file), int(dir.Fd()), name, unix.AT_SYMLINK_FOLLOW); err != nil {
			continue
		}
		if err = unix.Renameat(int(dir.Fd()), name, int(parent.Fd()), path.Base(to)); err != nil {
			_ = unix.Unlinkat(int(dir.Fd()), name, 0)
		}
		break
	}
	return err
}
