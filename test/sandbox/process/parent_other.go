//go:build !linux

package process

import "syscall"

// tieToParent leaves the child in its parent's process group, so that Ctrl-C
// reaches it: only Linux has a parent-death signal.
func tieToParent(*syscall.SysProcAttr) {}
