package process

import "syscall"

// tieToParent has the kernel kill the child when its parent dies. Its own
// process group keeps Ctrl-C from reaching it before the parent cleans up.
func tieToParent(attr *syscall.SysProcAttr) {
	attr.Pdeathsig = syscall.SIGKILL
	attr.Setpgid = true
}
