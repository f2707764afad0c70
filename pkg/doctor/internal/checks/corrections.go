package checks

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// operation is one step of a JSON patch.
type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

const (
	opReplace = "replace"
	opRemove  = "remove"
)

func (o operation) command(target check.Object) check.Script {
	return on("patch", target, "--type", "json", "-p", compact([]operation{o}))
}

// findCorrection finds an edit that removes an error and brings no other, by trying it on
// a copy. So doctor needs no rule of its own for any field.
func findCorrection(p *view.Policy, e settings.Error) (operation, bool) {
	path := pointer(p.AttunePolicy, e.Field)
	var edits []operation
	if e.Example != "" {
		edits = append(edits, operation{opReplace, path, json.RawMessage(compact(e.Example))})
		if typed, err := yaml.YAMLToJSON([]byte(e.Example)); err == nil {
			edits = append(edits, operation{opReplace, path, typed})
		}
	}
	for _, edit := range append(edits, operation{Op: opRemove, Path: path}) {
		inputs, applies := edited(p.Inputs, e.Origin, edit)
		if !applies {
			continue
		}
		_, err := settings.Resolve(inputs)
		if left, _ := errors.AsType[settings.Errors](err); !slices.Contains(left, e) && len(left.Except(p.Errors)) == 0 {
			return edit, true
		}
	}
	return operation{}, false
}

// dropIdle is findCorrection for a warning about a field of the policy itself.
func dropIdle(p *view.Policy, w settings.Warning) (operation, bool) {
	edit := operation{Op: opRemove, Path: pointer(p.AttunePolicy, w.Field)}
	inputs, applies := edited(p.Inputs, settings.Origin{Layer: settings.LayerPolicy}, edit)
	if !applies {
		return edit, false
	}
	after, err := settings.Resolve(inputs)
	return edit, err == nil && len(after.Warnings()) < len(p.Settings.Warnings())
}

var subscript = regexp.MustCompile(`(\w+)\[([^\]]*)\]`)

// pointer turns containerPolicies[app].cpu into /spec/containerPolicies/0/cpu.
func pointer(policy *v1alpha1.AttunePolicy, field string) string {
	field = subscript.ReplaceAllStringFunc(field, func(part string) string {
		match := subscript.FindStringSubmatch(part)
		if match[1] == "containerPolicies" {
			match[2] = strconv.Itoa(slices.IndexFunc(policy.Spec.ContainerPolicies,
				func(c v1alpha1.ContainerPolicy) bool { return c.ContainerName == match[2] }))
		}
		return match[1] + "." + match[2]
	})
	return "/spec/" + strings.ReplaceAll(field, ".", "/")
}

// edited returns the inputs with an edit made to the object that an origin names.
func edited(in settings.Inputs, origin settings.Origin, edit operation) (_ settings.Inputs, applies bool) {
	switch origin.Layer {
	case settings.LayerClusterDefaults, settings.LayerChartDefaults:
		in.ClusterDefaults, applies = patchFirst(in.ClusterDefaults, edit,
			func(d v1alpha1.AttuneDefaults) bool { return d.Name == origin.Name })
	case settings.LayerNamespaceDefaults:
		in.NamespaceDefaults, applies = patchFirst(in.NamespaceDefaults, edit,
			func(d v1alpha1.AttuneNamespaceDefaults) bool {
				return d.Name == origin.Name && d.Namespace == in.Policy.Namespace
			})
	default:
		var policy v1alpha1.AttunePolicy
		policy, applies = patched(v1alpha1.AttunePolicy{ObjectMeta: in.Policy.ObjectMeta, Spec: in.Policy.Spec}, edit)
		policy.Spec.Scope, in.Policy = in.Policy.Spec.Scope, &policy
	}
	return in, applies
}

func patchFirst[T any](objects []T, edit operation, is func(T) bool) ([]T, bool) {
	i := slices.IndexFunc(objects, is)
	if i < 0 {
		return nil, false
	}
	object, applies := patched(objects[i], edit)
	return slices.Replace(slices.Clone(objects), i, i+1, object), applies
}

func patched[T any](object T, edit operation) (result T, applies bool) {
	patch, err := jsonpatch.DecodePatch([]byte(compact([]operation{edit})))
	if err != nil {
		return result, false
	}
	options := jsonpatch.NewApplyOptions()
	options.SupportNegativeIndices = false
	data, err := patch.ApplyWithOptions([]byte(compact(object)), options)
	return result, err == nil && json.Unmarshal(data, &result) == nil
}
