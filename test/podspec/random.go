package podspec

import (
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Random draws inputs of shape.Fit.
type Random struct{ *rand.Rand }

// Seeded returns the same draws for the same seed.
func Seeded(seed uint64) Random { return Random{rand.New(rand.NewPCG(seed, 0))} } //nolint:gosec // test data

// OneIn is true once in n draws.
func (g Random) OneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g Random, choices ...T) T { return choices[g.IntN(len(choices))] }

// spellings holds amounts in rising order, as people write them.
var spellings = map[size.Resource][]string{
	size.CPU:    {"10m", "25m", "0.1", "110m", "250m", "0.5", "500m", "1", "1100m", "2"},
	size.Memory: {"16Mi", "64Mi", "129e6", "128Mi", "300M", "512Mi", "1G", "1Gi", "1.1Gi", "2Gi"},
}

// Spec draws a valid pod of any QoS class, with sidecars and init containers.
func (g Random) Spec() *corev1.PodSpec {
	spec, guaranteed, complete := &corev1.PodSpec{}, g.OneIn(4), !g.OneIn(3)
	for _, name := range []string{"injected", "app", "side", "init"} {
		if name != "app" && !g.OneIn(3) {
			continue
		}
		var resources corev1.ResourceRequirements
		for _, r := range size.Resources {
			low := g.IntN(len(spellings[r]))
			request, limit := spellings[r][low], spellings[r][min(low+g.IntN(4), len(spellings[r])-1)]
			switch {
			case guaranteed:
				limit = request
			case complete:
			case g.OneIn(3):
				limit = ""
			case g.OneIn(4):
				request, limit = pick(g, "", "0"), pick(g, "", limit)
			}
			set(&resources.Requests, r, request)
			set(&resources.Limits, r, limit)
		}
		if g.OneIn(5) {
			set(&resources.Limits, corev1.ResourceEphemeralStorage, "1Gi")
		}
		add(spec, name, resources)
	}
	if g.OneIn(4) {
		RestartOn(workload.Container(spec, "app"), size.Memory)
	}
	return spec
}

func (g Random) amount(r size.Resource) int64 {
	return (1 + g.Int64N(pick[int64](g, 50, 500, 3000))) * size.Unit(r)
}

// Want draws wanted sizes, some of them partial and some with explicit limits.
func (g Random) Want(spec *corev1.PodSpec) v1alpha1.Sizes {
	want := v1alpha1.Sizes{}
	for c := range workload.Containers(spec) {
		for _, r := range size.Resources {
			request, limit := g.amount(r), int64(0)
			if g.OneIn(5) {
				limit = pick(g, request, g.amount(r))
			}
			if !g.OneIn(4) {
				want[c.Name] = want[c.Name].With(r, request, limit)
			}
		}
	}
	return want
}

// Settings draws Auto settings with any treatment of limits.
func (g Random) Settings() *settings.Settings {
	s := settings.BuiltIn()
	s.Update.Type = v1alpha1.UpdateAuto
	for i, rule := range []*settings.Resource{&s.CPU, &s.Memory} {
		if rule.ControlsLimit = !g.OneIn(3); !rule.ControlsLimit {
			continue
		}
		rule.LimitMultiplier = pick(g, 0, 0, 0, size.One, 3*size.One/2, 10*size.One)
		if g.OneIn(4) {
			rule.MinLimit = g.amount(size.Resources[i])
		}
		if g.OneIn(4) {
			rule.MaxLimit = rule.MinLimit + g.amount(size.Resources[i])
		}
	}
	return s
}

// Evidence draws peaks for a pod's containers.
func (g Random) Evidence(spec *corev1.PodSpec) *v1alpha1.Evidence {
	evidence := &v1alpha1.Evidence{}
	for c := range workload.Containers(spec) {
		evidence.Containers = append(evidence.Containers, v1alpha1.ContainerEvidence{
			Name:   c.Name,
			CPU:    &v1alpha1.Usage{Peak: g.amount(size.CPU), Throttled: pick[int64](g, 0, 0, 800_000)},
			Memory: &v1alpha1.Usage{Peak: g.amount(size.Memory)},
		})
	}
	return evidence
}

// Ranges draws up to two LimitRanges, which a drawn pod may or may not break.
func (g Random) Ranges() []corev1.LimitRange {
	var ranges []corev1.LimitRange
	for _, kind := range []corev1.LimitType{corev1.LimitTypeContainer, corev1.LimitTypePod} {
		if g.OneIn(3) {
			continue
		}
		item := corev1.LimitRangeItem{Type: kind}
		for _, r := range size.Resources {
			if g.OneIn(2) {
				set(&item.Min, r, spellings[r][g.IntN(2)])
			}
			if g.OneIn(2) {
				set(&item.Max, r, spellings[r][len(spellings[r])-1])
			}
			if g.OneIn(2) {
				set(&item.MaxLimitRequestRatio, r, pick(g, "2.2", "4", "10"))
			}
		}
		if kind == corev1.LimitTypeContainer && g.OneIn(6) {
			set(&item.Default, corev1.ResourceEphemeralStorage, "2Gi")
		}
		ranges = append(ranges, Range(map[corev1.LimitType]string{corev1.LimitTypeContainer: "containers", corev1.LimitTypePod: "pods"}[kind], item))
	}
	return ranges
}

// Headroom draws a little more than an amount that is in use.
func (g Random) Headroom(r size.Resource, used int64) resource.Quantity {
	return size.ToQuantity(r, size.RoundUp(r, used)+g.amount(r))
}
