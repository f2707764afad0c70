// Package settings merges a policy with its defaults, validates the result, and
// remembers where each value came from. The agent, its webhook and the plugin
// all judge configuration here.
package settings

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Settings is resolved configuration, with nothing left to default. Amounts are
// millicores and bytes. It shares maps and slices with its inputs, so treat it
// as read-only.
type Settings struct {
	// Namespace and Policy identify the policy, as a record does.
	Namespace string
	Policy    string

	Paused  bool
	Metrics Metrics
	// CPU and Memory apply to a container with no entry in containerPolicies.
	// Use For to size a container.
	CPU, Memory Resource
	// StartupBoost and OOMBump are nil when off.
	StartupBoost *StartupBoost
	OOMBump      *OOMBump
	Update       Update
	Prices       Prices
	// Shared is nil except under a cluster policy.
	Shared *SharedBudgets

	ExcludedContainers   []string
	ExcludeKnownSidecars bool
	// GroupBy is nil where the workload's kind decides.
	GroupBy *v1alpha1.GroupBy

	target     Target
	containers map[string]Container
	secrets    []SecretUse
	exposures  []Exposure
	// values is the copy for display. Nothing is decided from its text.
	values []Value
	// chosen is the part of it that a record keeps, and writers says who wrote each layer.
	chosen  []v1alpha1.SettingValue
	writers map[Origin][]metav1.ManagedFieldsEntry
}

// Container holds one container's settings.
type Container = size.Pair[Resource]

// Resource says how one resource of one container is sized.
type Resource struct {
	// Uncontrolled is set if controlledResources leaves it out.
	Uncontrolled bool

	Estimator  v1alpha1.Estimator
	Risk       v1alpha1.Risk
	Percentile int32
	// Overhead is the share that is added: 20% is 0.2.
	Overhead         size.Ratio
	BurstSensitivity size.Ratio
	// MaxAllowed is 0 for no ceiling. It wins over an inherited MinAllowed
	// above it.
	MinAllowed, MaxAllowed int64
	// MaxIncrease and MaxDecrease cap one step, as a share of the baseline.
	MaxIncrease, MaxDecrease size.Ratio
	// IncreaseCapSet and DecreaseCapSet say that the cap is not the built-in one.
	IncreaseCapSet, DecreaseCapSet bool
	AllowDecrease                  bool
	// ControlsLimit is controlledValues: RequestsAndLimits.
	ControlsLimit bool
	// ControlledByEntry says that a containerPolicies entry sets controlledValues.
	ControlledByEntry bool
	// LimitMultiplier is 0 when unset, and wherever the limit is not controlled.
	LimitMultiplier size.Ratio
	// MinLimit and MaxLimit are 0 when unset.
	MinLimit, MaxLimit int64
	// Surge is nil when off.
	Surge *Surge
	// DecreaseUsageMargin is the share that a memory limit keeps above the peak.
	DecreaseUsageMargin size.Ratio
	// FromCPURatio is memory in GiB per core, or 0 to size memory from its usage.
	FromCPURatio size.Ratio
}

// Surge describes the short window.
type Surge struct {
	TriggerRatio size.Ratio
	Percentile   int32
	Window       time.Duration
}

// StartupBoost describes the extra CPU of a starting container.
type StartupBoost struct {
	Multiplier         size.Ratio
	Duration           time.Duration
	ExcludeFromHistory bool
}

// OOMBump describes how memory rises after OOM kills.
type OOMBump struct {
	Ratio    size.Ratio
	MinBump  int64
	MaxBumps int32
	Hold     time.Duration
}

// For returns a container's settings.
func (s *Settings) For(container string) Container {
	for _, name := range []string{container, v1alpha1.AnyContainer} {
		if entry, ok := s.containers[name]; ok {
			return entry
		}
	}
	return Container{CPU: s.CPU, Memory: s.Memory}
}

// Exclusion is why a container is left alone.
type Exclusion string

// The exclusions.
const (
	ExcludedByName       Exclusion = "listed in excludedContainers"
	ExcludedKnownSidecar Exclusion = "known sidecar auto-exclude"
)

var knownSidecars = []string{
	"istio-proxy", "linkerd-proxy", "consul-dataplane", "kuma-dp",
	"vault-agent", "cloud-sql-proxy", "cloudsql-proxy", "gce-proxy",
}

// Excluded reports whether a container is left alone, and why.
func (s *Settings) Excluded(container string) (Exclusion, bool) {
	switch {
	case slices.Contains(s.ExcludedContainers, container):
		return ExcludedByName, true
	case s.ExcludeKnownSidecars && slices.Contains(knownSidecars, container):
		return ExcludedKnownSidecar, true
	}
	return "", false
}

// ExcludedNames lists every name that is left alone, sorted.
func (s *Settings) ExcludedNames() []string {
	names := slices.Clone(s.ExcludedContainers)
	if s.ExcludeKnownSidecars {
		names = append(names, knownSidecars...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Controls reports whether the policy sizes one resource of a container.
func (s *Settings) Controls(container string, r size.Resource) bool {
	_, excluded := s.Excluded(container)
	return !excluded && !s.For(container).Of(r).Uncontrolled
}
