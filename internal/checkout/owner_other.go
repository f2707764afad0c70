//go:build !unix

package checkout

import (
	"io/fs"
	"os"
)

// On Windows a file's rights come from its directory.
func takeOwner(*os.File, fs.FileInfo) error { return nil }
