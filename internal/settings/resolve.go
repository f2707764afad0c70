package settings

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Inputs are the objects that decide a policy's settings.
type Inputs struct {
	// Policy may be nil, to see what the defaults alone give.
	Policy *v1alpha1.AttunePolicy
	// NamespaceDefaults and ClusterDefaults may be in any order: in each layer the first by
	// name counts. Those of another namespace than the policy's are ignored.
	NamespaceDefaults []v1alpha1.AttuneNamespaceDefaults
	ClusterDefaults   []v1alpha1.AttuneDefaults
}

// Resolve merges and checks the inputs. The error is of type Errors, and holds
// every problem. An invalid default that the policy overrides is not one.
func Resolve(in Inputs) (*Settings, error) {
	run := &resolver{}
	s := run.resolve(in)
	if len(run.errors) > 0 {
		return nil, run.errors
	}
	return s, nil
}

// Salvage resolves inputs that may be invalid, with the built-in value for each
// field that cannot be read. It is for finishing observations and reverts, and
// for showing settings: no new change may start from it.
func Salvage(in Inputs) *Settings { return new(resolver).resolve(in) }

// BuiltIn returns the settings of a policy that sets nothing.
func BuiltIn() *Settings { return Salvage(Inputs{}) }

// resolver collects what one pass over the layers finds.
type resolver struct {
	// admitting is set at admission, which is stricter than reading a stored object.
	admitting bool
	// alone means that other layers are unknown, and may supply what is missing.
	alone bool
	// container is the containerPolicies entry being resolved, if any.
	container string

	values    []Value
	secrets   []SecretUse
	exposures []Exposure
	errors    Errors
}

// usualValues is enough for most policies.
const usualValues = 64

type spec = v1alpha1.DefaultsSpec

func (run *resolver) resolve(in Inputs) *Settings {
	run.values = make([]Value, 0, usualValues)
	s := &Settings{}
	layers := layersOf(run, in)
	if in.Policy != nil {
		s.Namespace, s.Policy = in.Policy.Namespace, in.Policy.Name
		run.ownFields(s, in.Policy)
	}
	layers = withPreset(layers)
	s.ExcludeKnownSidecars = optional(layers, "excludeKnownSidecars",
		func(d *spec) *bool { return d.ExcludeKnownSidecars }).or("true").on()
	s.GroupBy = resolveGroupBy(descend(layers, "groupBy", func(d *spec) *v1alpha1.GroupBy { return d.GroupBy }))

	var history setting
	s.Metrics, history = resolveMetrics(descend(layers, "metricsSource",
		func(d *spec) *v1alpha1.MetricsSource { return &d.MetricsSource }), s.Namespace)
	resources := resourceLayersOf(layers)
	resources.resolve(s, history)
	s.Update = resolveUpdate(descend(layers, "updateStrategy",
		func(d *spec) *v1alpha1.UpdateStrategy { return &d.UpdateStrategy }))
	s.Prices = resolvePrices(descend(layers, "costPricing",
		func(d *spec) *v1alpha1.CostPricing { return &d.CostPricing }))
	if in.Policy != nil {
		resources.resolveContainers(s, in.Policy)
	}
	s.Shared = sharedBudgetsOf(in, s)
	s.values, s.secrets, s.exposures = run.values, run.secrets, run.exposures
	s.chosen, s.writers = chosenOf(s.values), writersOf(in)
	return s
}

// ownFields resolves what only a policy can set.
func (run *resolver) ownFields(s *Settings, policy *v1alpha1.AttunePolicy) {
	type own = v1alpha1.AttunePolicySpec
	fields := stack[own]{run: run, layers: []layered[own]{{originOf(policy), &policy.Spec}}}

	if policy.ClusterWide() {
		s.target = resolveScope(run, policy)
	} else {
		s.target = resolveTarget(descend(fields, "targetRef", func(p *own) *v1alpha1.TargetRef { return &p.TargetRef }))
	}
	optional(fields, "weight", func(p *own) *int32 { return p.Weight }).or(strconv.Itoa(defaultWeight)).between(1, 1000)
	s.Paused = scalar(fields, "paused", func(p *own) string { return formatSwitch(p.Paused) }).or("false").on()
	oneOf(scalar(fields, "runtimeProfile", func(p *own) v1alpha1.RuntimeProfile { return p.RuntimeProfile }).or("generic"),
		v1alpha1.ProfileGeneric, v1alpha1.ProfileGolang, v1alpha1.ProfileJava, v1alpha1.ProfilePython, v1alpha1.ProfileNodeJS)

	names, excluded := whole(fields, "excludedContainers", func(p *own) []string { return p.ExcludedContainers }, formatList)
	for _, name := range names {
		excluded.text = strings.TrimSpace(name)
		if !isLabel(excluded.text) {
			excluded.reject("must hold whole container names, one to an item", "[log-shipper, metrics]")
		}
		s.ExcludedContainers = append(s.ExcludedContainers, excluded.text)
	}
}

func isLabel(name string) bool      { return len(validation.IsDNS1123Label(name)) == 0 }
func isObjectName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }

func formatList(items []string) string { return strings.Join(items, ", ") }

// formatSwitch is for a switch that cannot tell false from unset.
func formatSwitch(on bool) string {
	if on {
		return "true"
	}
	return ""
}
