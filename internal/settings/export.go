package settings

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/yamltext"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Export says where recommendations are published.
type Export struct {
	ConfigMap bool
	// PullRequest is nil when off.
	PullRequest *PullRequest
	HelmValues  []v1alpha1.HelmValues
}

// PullRequest describes the repository that holds the workloads' files.
type PullRequest struct {
	Provider   v1alpha1.Provider
	Repository string
	// TokenSecretRef is nil only in a dry run.
	TokenSecretRef *v1alpha1.KeyRef
	TokenOrigin    Origin
	// APIURL is empty for the provider's public service.
	APIURL                string
	APIURLOrigin          Origin
	AllowPrivateEndpoints bool
	BaseBranch            string
	// Path is clean and inside the repository, or empty for all of it.
	Path      string
	Cooldown  time.Duration
	MinChange size.Ratio
	DryRun    bool
	Labels    []string
}

var (
	repositoryName = regexp.MustCompile(`^[\w.-]+(/[\w.-]+)+$`)
	illegalInRef   = regexp.MustCompile(`[[:cntrl:] ~^:?*\[\\]|\.\.|@\{|//|^[-/.]|[/.]$|\.lock$`)
)

func resolveExport(s stack[v1alpha1.Export]) Export {
	type block = v1alpha1.Export
	return Export{
		ConfigMap:   optional(s, "configMap", func(b *block) *bool { return b.ConfigMap }).or("false").on(),
		PullRequest: resolvePullRequest(descend(s, "pullRequest", func(b *block) *v1alpha1.PullRequest { return b.PullRequest })),
		HelmValues:  resolveHelmValues(s),
	}
}

func resolveHelmValues(s stack[v1alpha1.Export]) []v1alpha1.HelmValues {
	mappings, field := whole(s, "helmValues", func(b *v1alpha1.Export) []v1alpha1.HelmValues { return b.HelmValues },
		func(mappings []v1alpha1.HelmValues) string {
			return text.Join(mappings, ", ", func(m v1alpha1.HelmValues) string { return m.Workload + "/" + m.Container })
		})
	for i, m := range mappings {
		if err := CheckHelmValues(m); err != nil {
			field.report(fmt.Sprintf("%s[%d]: %s", field.path(), i, err), "[{workload: web, container: app, file: web/values.yaml, path: resources}]")
		}
	}
	return mappings
}

// CheckHelmValues says what is wrong with a mapping, if anything.
func CheckHelmValues(m v1alpha1.HelmValues) error {
	if m.Workload == "" || m.Container == "" {
		return errors.New("name both the workload and the container")
	}
	if (m.File == "") == (m.Release == "") {
		return errors.New("name either a values file or a release")
	}
	if _, problem := readRepositoryPath(m.File); problem != "" {
		return errors.New("the file " + problem)
	}
	_, err := yamltext.ParsePath(m.Path)
	return err
}

// RepositoryPath cleans a path within a repository, whose root is ".". It
// reports false for one that would leave it.
func RepositoryPath(text string) (clean string, ok bool) {
	clean, problem := readRepositoryPath(text)
	return path.Clean(clean), problem == ""
}

func resolvePullRequest(s stack[v1alpha1.PullRequest]) *PullRequest {
	type block = v1alpha1.PullRequest
	if !s.present() {
		return nil
	}
	enabled := optional(s, "enabled", func(b *block) *bool { return b.Enabled }).or("false")
	provider := scalar(s, "provider", func(b *block) v1alpha1.Provider { return b.Provider }).or("github")
	repository := scalar(s, "repository", func(b *block) string { return b.Repository })
	address := scalar(s, "apiUrl", func(b *block) string { return b.APIURL }).or("")
	on := enabled.on()
	pr := &PullRequest{
		Provider:     oneOf(provider, v1alpha1.ProviderGitHub, v1alpha1.ProviderGitLab, v1alpha1.ProviderGitea),
		Repository:   repository.matching(isRepository, "must be owner/name, not a URL", "acme/manifests"),
		APIURL:       address.url("https://git.example.com/api/v1", checkForgeURL),
		APIURLOrigin: address.origin,
		AllowPrivateEndpoints: optional(s, "allowPrivateEndpoints",
			func(b *block) *bool { return b.AllowPrivateEndpoints }).or("false").on(),
		BaseBranch: scalar(s, "baseBranch", func(b *block) string { return b.BaseBranch }).or("main").
			matching(func(name string) bool { return !illegalInRef.MatchString(name) }, "must be a branch name", "main"),
		Path: parsed(scalar(s, "path", func(b *block) string { return b.Path }), "apps/shop", readRepositoryPath),
		Cooldown: scalar(s, "cooldown", func(b *block) v1alpha1.Duration { return b.Cooldown }).
			or("24h").duration(time.Minute, maxWait, "24h"),
		MinChange: optional(s, "minChangePercent", func(b *block) *int32 { return b.MinChangePercent }).or("10").percent(0, 100),
		DryRun:    optional(s, "dryRun", func(b *block) *bool { return b.DryRun }).or("false").on(),
	}
	pr.Labels, _ = whole(s, "labels", func(b *block) []string { return b.Labels }, formatList)
	// A token that was meant for one forge must not be sent to another.
	var token setting
	pr.TokenSecretRef, token = keyRef(s.through(min(address.origin.Layer, provider.origin.Layer)), "tokenSecretRef",
		func(b *block) *v1alpha1.KeyRef { return b.TokenSecretRef })
	pr.TokenOrigin = token.origin
	token.useSecret(pr.TokenSecretRef, string(pr.Provider), redactURL(pr.APIURL), pr.Repository)
	address.exposeAddress("tokenSecretRef")
	if !on {
		return nil
	}
	if token.origin.FromAdministrator() && !pr.DryRun && !staysInPlace(s, token.origin) {
		pr.TokenSecretRef = nil
	}
	if !s.run.alone {
		repository.require(enabled.origin, "acme/manifests")
		if !pr.DryRun {
			token.require(enabled.origin, "{name: forge, key: token}")
		}
		if pr.Provider == v1alpha1.ProviderGitea {
			address.require(enabled.origin, "https://git.example.com/api/v1")
		}
	}
	return pr
}

// staysInPlace reports each field with which a tenant would take the
// administrator's token out of the place that came with it.
func staysInPlace(s stack[v1alpha1.PullRequest], token Origin) bool {
	type block = v1alpha1.PullRequest
	within := func(asked, given string) bool {
		asked, _ = RepositoryPath(asked)
		given, _ = RepositoryPath(given)
		return given == "." || strings.HasPrefix(asked+"/", given+"/")
	}
	stays := true
	for _, place := range []struct {
		name  string
		get   func(*block) string
		keeps func(asked, given string) bool
	}{
		{"repository", func(b *block) string { return b.Repository }, strings.EqualFold},
		{"baseBranch", func(b *block) string { return b.BaseBranch }, func(asked, given string) bool { return asked == given }},
		{"path", func(b *block) string { return b.Path }, within},
	} {
		asked, given := scalar(s, place.name, place.get), scalar(s.administered(), place.name, place.get)
		if given.set() && !place.keeps(asked.text, given.text) {
			asked.reject(fmt.Sprintf("cannot leave %q while the token is that of %s; remove it, or set a tokenSecretRef of your own", given.text, token), given.text)
			stays = false
		}
	}
	return stays
}

func isRepository(name string) bool {
	parts := strings.Split(name, "/")
	return repositoryName.MatchString(name) && !slices.Contains(parts, "..") && !slices.Contains(parts, ".")
}

// checkForgeURL leaves the scheme and the host to the exporter, which reports
// them as GitOpsEndpointBlocked while recommendations go on.
func checkForgeURL(address *url.URL) (problem string) {
	if address.RawQuery != "" || address.Fragment != "" {
		return "must be the API's root, without a query or a fragment"
	}
	return ""
}

func readRepositoryPath(text string) (clean, problem string) {
	clean = path.Clean(strings.TrimLeft(text, "/"))
	switch {
	case clean == ".." || strings.HasPrefix(clean, "../") || strings.ContainsAny(clean, "\\\x00"):
		return "", "must stay inside the repository, with / between its parts"
	case clean == ".":
		return "", ""
	}
	return clean, ""
}
