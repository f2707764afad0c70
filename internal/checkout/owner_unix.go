//go:build unix

package checkout

import (
	"io/fs"
	"os"
	"syscall"
)

func takeOwner(file *os.File, of fs.FileInfo) error {
	own, err := file.Stat()
	if err != nil {
		return err
	}
	have, _ := own.Sys().(*syscall.Stat_t)
	want, _ := of.Sys().(*syscall.Stat_t)
	if have.Uid == want.Uid && have.Gid == want.Gid {
		return nil
	}
	return file.Chown(int(want.Uid), int(want.Gid))
}
