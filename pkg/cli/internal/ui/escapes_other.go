//go:build !windows

package ui

import "os"

func understandsEscapes(*os.File) bool { return true }
