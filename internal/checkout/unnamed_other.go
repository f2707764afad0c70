//go:build !linux

package checkout

import (
	"errors"
	"os"
)

// Only Linux has files with no name.
func (*Checkout) createUnnamed(string) *os.File { return nil }

type passage struct{}

func (*Checkout) openPassage() *passage      { return nil }
func (*passage) close()                      {}
func (*passage) move(*os.File, string) error { return errors.ErrUnsupported }
