// Package version says which build of Attune is running.
package version

import "runtime/debug"

// stamped is set by release builds, with
// -ldflags "-X attune.io/attune/internal/version.stamped=v1.2.3".
var stamped string

// Development is the version of a build that carries none.
const Development = "dev"

// String returns the stamped version, else the one that Go recorded.
func String() string {
	info, _ := debug.ReadBuildInfo()
	return choose(stamped, info)
}

func choose(stamp string, info *debug.BuildInfo) string {
	switch {
	case stamp != "":
		return stamp
	case info != nil && info.Main.Version != "" && info.Main.Version != "(devel)":
		return info.Main.Version
	default:
		return Development
	}
}
