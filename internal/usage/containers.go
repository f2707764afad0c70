package usage

import (
	"slices"
	"strings"
)

// ContainerNames is a set of names that can be compared with ==. The empty one
// stands for every name.
type ContainerNames struct{ joined string }

// nameSeparator is in no container's name.
const nameSeparator = " "

// With returns the set that has some more names.
func (c ContainerNames) With(names ...string) ContainerNames {
	all := append(c.List(), names...)
	slices.Sort(all)
	return ContainerNames{strings.Join(slices.Compact(all), nameSeparator)}
}

// List returns the names in order.
func (c ContainerNames) List() []string { return strings.Fields(c.joined) }

// Has reports whether the samples under a name are wanted.
func (c ContainerNames) Has(name string) bool {
	return c.joined == "" || slices.Contains(c.List(), name)
}
