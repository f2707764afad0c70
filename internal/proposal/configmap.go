package proposal

import (
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// SchemaVersion names the layout of a recommendation ConfigMap.
const SchemaVersion = "v1"

// The keys of a recommendation ConfigMap that are not a container's.
const (
	KeySchemaVersion = "schema-version"
	KeyPolicy        = "policy"
	KeyNamespace     = "namespace"
	KeyWorkload      = "workload"
	KeyKind          = "kind"
	KeyLastUpdated   = "last-updated"
	KeyWarning       = "warning"
)

// ConfidenceKey is the key of a container's confidence.
func ConfidenceKey(container string) string { return container + ".confidence" }

// SizeKey is the key of one of a container's values, such as app.cpu-request.
func SizeKey(container string, r size.Resource, f edit.Field) string {
	return container + "." + string(r) + "-" + strings.TrimSuffix(string(f), "s")
}

// ConfigMapNames lists the names to try in turn. The plain one may be too long,
// or taken: dashes do not say where a policy's name ends, and it has no kind.
func ConfigMapNames(record *v1alpha1.AttuneWorkload) []string {
	const suffix = "-recommendations"
	spec := record.Spec
	stem := v1alpha1.RefTo(spec.Policy).Name + "-" + spec.Name
	unique := workload.HashedName(stem, spec.Policy+"/"+string(spec.Kind)+"/"+spec.Name) + suffix
	if len(validation.IsDNS1123Subdomain(stem+suffix)) > 0 {
		return []string{unique}
	}
	return []string{stem + suffix, unique}
}

// ConfigMapData returns what the ConfigMap of a subject with a suggestion should hold. It
// keeps the time of old if nothing else differs from it.
func (s Subject) ConfigMapData(old map[string]string, now time.Time) map[string]string {
	// Whoever reads it knows of no HPA.
	s = s.Advise(advice.Options{Moves: func(string) bool { return false }})
	record := s.Record
	data := map[string]string{
		KeySchemaVersion: SchemaVersion, KeyPolicy: record.Spec.Policy, KeyNamespace: record.Namespace,
		KeyWorkload: record.Spec.Name, KeyKind: string(record.Spec.Kind), KeyLastUpdated: old[KeyLastUpdated],
	}
	for _, c := range record.Status.Containers {
		if c.Suggested == nil {
			continue
		}
		var confidences []int64
		for _, r := range size.Resources {
			for _, f := range edit.Fields {
				if amount := f.Of(s.Advice.To[c.Name], r); amount > 0 {
					data[SizeKey(c.Name, r, f)] = size.Format(r, amount)
				}
			}
			if receipt := record.Status.Receipt; receipt != nil && receipt.Derivation(c.Name, r) != nil {
				confidences = append(confidences, receipt.Derivation(c.Name, r).Confidence)
			}
		}
		if len(confidences) > 0 {
			data[ConfidenceKey(c.Name)] = string(recommend.ConfidenceOf(slices.Min(confidences)))
		}
	}
	warnings := s.holds()
	for _, v := range s.Advice.Warnings {
		warnings = append(warnings, v.Message)
	}
	if len(warnings) > 0 {
		data[KeyWarning] = strings.Join(warnings, "; ")
	}
	if !maps.Equal(data, old) {
		data[KeyLastUpdated] = now.UTC().Format(time.RFC3339)
	}
	return data
}

// SizesIn reads the sizes back from a ConfigMap's data.
func SizesIn(data map[string]string) v1alpha1.Sizes {
	sizes := v1alpha1.Sizes{}
	for key := range data {
		container, _, _ := strings.Cut(key, ".")
		var s v1alpha1.Size
		for _, r := range size.Resources {
			request, _ := edit.ParseAmount(r, data[SizeKey(container, r, edit.Request)])
			limit, _ := edit.ParseAmount(r, data[SizeKey(container, r, edit.Limit)])
			s = s.With(r, request, limit)
		}
		if s != (v1alpha1.Size{}) {
			sizes[container] = s
		}
	}
	return sizes
}
