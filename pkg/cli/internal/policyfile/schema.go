package policyfile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"attune.io/attune/charts"
	"attune.io/attune/pkg/cli/internal/manifest"
)

// specSchemas holds the schema of each kind's spec, from the chart's CRDs.
var specSchemas = sync.OnceValues(func() (map[string]*spec.Schema, error) {
	schemas := map[string]*spec.Schema{}
	for _, plural := range []string{"attunepolicies", "attuneclusterpolicies", "attunedefaults", "attunenamespacedefaults"} {
		var crd struct {
			Spec struct {
				Names    struct{ Kind string }
				Versions []struct {
					Schema struct{ OpenAPIV3Schema spec.Schema }
				}
			}
		}
		content, err := fs.ReadFile(charts.CRDs, "attune/crds/attune.io_"+plural+".yaml")
		if err = errors.Join(err, yaml.Unmarshal(content, &crd)); err != nil {
			return nil, err
		}
		own := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
		// A command may take a policy's settings alone. Those that need its target say so.
		own.Required = nil
		schemas[crd.Spec.Names.Kind] = &own
	}
	return schemas, nil
})

// validateSpec refuses what the CRD's schema would, with the API server's own validator.
// Its rules that compare fields are among those of the settings.
func validateSpec(o manifest.Object) error {
	schemas, err := specSchemas()
	written, _ := o.Object["spec"].(map[string]any)
	if err != nil || written == nil {
		return err
	}
	schema := schemas[o.GetKind()]
	if path, err := beyondValidator(written, schema, "spec"); err != nil {
		return o.Fault(fmt.Errorf("%s %w", path, err), manifest.Steps(path)...)
	}
	problems := validate.NewSchemaValidator(schema, nil, "spec", strfmt.Default).Validate(written).Errors
	if len(problems) == 0 {
		return nil
	}
	first := slices.MinFunc(problems, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	var path string
	if invalid, is := errors.AsType[*openapierrors.Validation](first); is {
		path = invalid.Name
	}
	return o.Fault(errors.New(strings.Replace(first.Error(), " in body", "", 1)), manifest.Steps(path)...)
}

// patternRule matches a CEL rule that is only a pattern.
var patternRule = regexp.MustCompile(`^self\.matches\('([^']*)'\)$`)

// beyondValidator does what the API server does around its validator: it drops nulls, and applies
// Kubernetes' extensions of the schema. It returns the first problem, with its path.
func beyondValidator(value any, schema *spec.Schema, path string) (string, error) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return field == nil })
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if at, err := beyondValidator(value[key], new(schema.Properties[key]), path+"."+key); err != nil {
				return at, err
			}
		}
	case []any:
		return inList(value, schema, path)
	case float64:
		// Decimals and quantities decode from any value, but their schema takes only a string or a whole number.
		if value != math.Trunc(value) {
			return path, fmt.Errorf(`needs quotes, as in "%v", since the API server refuses a bare fraction`, value)
		}
	case string:
		var rules []struct{ Rule, Message string }
		_ = schema.Extensions.GetObject("x-kubernetes-validations", &rules)
		for _, rule := range rules {
			if pattern := patternRule.FindStringSubmatch(rule.Rule); pattern != nil {
				if matches, err := regexp.MatchString(pattern[1], value); err == nil && !matches {
					return path, fmt.Errorf("is %.40q: %s", value, rule.Message)
				}
			}
		}
	}
	return "", nil
}

func inList(items []any, schema *spec.Schema, path string) (string, error) {
	if schema.Items == nil {
		return "", nil
	}
	listType, _ := schema.Extensions.GetString("x-kubernetes-list-type")
	keys, _ := schema.Extensions.GetStringSlice("x-kubernetes-list-map-keys")
	seen := map[string]bool{}
	for i, item := range items {
		own := fmt.Sprintf("%s[%d]", path, i)
		if at, err := beyondValidator(item, schema.Items.Schema, own); err != nil {
			return at, err
		}
		identity := fmt.Sprint(item)
		if fields, is := item.(map[string]any); is && len(keys) > 0 {
			identity = fmt.Sprint(fields[keys[0]])
		}
		if seen[identity] && (listType == "set" || listType == "map") {
			return own, fmt.Errorf("repeats %.40q", identity)
		}
		seen[identity] = true
	}
	return "", nil
}
