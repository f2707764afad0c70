package checkout

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"attune.io/attune/internal/edit"
)

// Patch writes changes for git apply, with paths from Top.
func (c *Checkout) Patch(files []edit.File) string {
	var patch strings.Builder
	for _, f := range files {
		from, to := quotePath("a/"+c.Name(f.Path)), quotePath("b/"+c.Name(f.Path))
		fmt.Fprintf(&patch, "diff --git %s %s\n", from, to)
		if f.Before == nil {
			patch.WriteString("new file mode 100644\n")
			from = "/dev/null"
		}
		patch.WriteString(udiff.Unified(from, to, string(f.Before), string(f.After)))
	}
	return patch.String()
}

// quotePath writes a path as Git does when it has unusual characters.
func quotePath(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if c <= ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	if b.Len() == len(name) {
		return name
	}
	return `"` + b.String() + `"`
}
