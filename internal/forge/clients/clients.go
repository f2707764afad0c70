// Package clients implements forge.Forge on each forge's own Go library.
package clients

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"attune.io/attune/internal/forge"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Options names a repository and the way to it.
type Options struct {
	Provider   v1alpha1.Provider
	Endpoint   *forge.Endpoint
	HTTP       *http.Client
	Repository string
	Token      string
}

const (
	userAgent = "attune"
	// maxEntries bounds a listing, as GitHub itself does.
	maxEntries = 100_000
	pageSize   = 100
)

// New makes a client, and no call.
func New(o Options) (forge.Forge, error) {
	o.Repository = strings.TrimSuffix(o.Repository, ".git")
	if o.Provider == v1alpha1.ProviderGitLab {
		return newGitLab(o)
	}
	owner, name, _ := strings.Cut(o.Repository, "/")
	if strings.Contains(name, "/") {
		return nil, forge.Failed(fmt.Sprintf("a %s repository has no subgroups", o.Provider), "give it as owner/name, or set provider: gitlab", nil)
	}
	if o.Provider == v1alpha1.ProviderGitea {
		return newGitea(o, owner, name)
	}
	return newGitHub(o, owner, name)
}

func tooManyFiles() error {
	return forge.Failed("the repository has too many files to list", "use the plugin's diff command with --write on a checkout", nil)
}

func stateOf(open, merged bool) forge.State {
	switch {
	case merged:
		return forge.Merged
	case open:
		return forge.Open
	}
	return forge.Closed
}

var errNoContent = errors.New("the answer lacks a field that the API always has")
