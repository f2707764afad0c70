package policyfile

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/manifest"
	"attune.io/attune/pkg/cli/internal/session"
)

var containerEntry = regexp.MustCompile(`^containerPolicies\[([^\]]+)\]\.(.+)$`)

// Set applies FIELD=VALUE to a policy. The field is a path under spec, where
// containerPolicies[NAME] is one container's entry. An empty value or null unsets it.
func Set(policy *v1alpha1.AttunePolicy, assignment string) error {
	return Assign(policy, "--set", assignment)
}

// nextField matches a comma that starts another assignment, and not another item of a list.
var nextField = regexp.MustCompile(`,\s*[\w.\[\]*/-]+\s*=`)

// SplitAssignments cuts FIELD=VALUE,FIELD=VALUE apart.
func SplitAssignments(list string) []string {
	var assignments []string
	from := 0
	for _, match := range nextField.FindAllStringIndex(list, -1) {
		assignments, from = append(assignments, strings.TrimSpace(list[from:match[0]])), match[0]+1
	}
	return append(assignments, strings.Trim(list[from:], ", "))
}

// UnderSpec also takes a path as kubectl spells it, such as .spec.cpu.overhead.
func UnderSpec(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(path), "."), "spec.")
}

// Assign is Set with another flag's name in its errors.
func Assign(policy *v1alpha1.AttunePolicy, flag, assignment string) error {
	path, value, ok := strings.Cut(assignment, "=")
	if !ok {
		return session.Problemf("%s %q has no value", flag, assignment).Fixf("Write FIELD=VALUE, as in `%s cpu.overhead=50`.", flag)
	}
	path = UnderSpec(path)
	if path == "" {
		return session.Problemf("%s %q names no field", flag, assignment).Fixf("Write FIELD=VALUE, as in `%s cpu.overhead=50`.", flag)
	}
	holder := reflect.ValueOf(&policy.Spec).Elem()
	if first, _, _ := strings.Cut(path, "."); policy.ClusterWide() && first == "targetRef" {
		return session.Problemf("%s %s: a cluster policy has no targetRef", flag, assignment).Fixf("It has namespaceSelector, workloadSelector and kinds.")
	} else if scope := reflect.ValueOf(policy.Spec.Scope); policy.ClusterWide() && fieldsOf(scope.Elem())[first].IsValid() {
		holder = scope.Elem()
	}
	if match := containerEntry.FindStringSubmatch(path); match != nil {
		entries := &policy.Spec.ContainerPolicies
		i := slices.IndexFunc(*entries, func(c v1alpha1.ContainerPolicy) bool { return c.ContainerName == match[1] })
		if i < 0 {
			i, *entries = len(*entries), append(*entries, v1alpha1.ContainerPolicy{ContainerName: match[1]})
		}
		holder, path = reflect.ValueOf(&(*entries)[i]).Elem(), match[2]
	}
	if problem := setPath(holder, path, strings.TrimSpace(value)); problem != nil {
		problem.Cause = fmt.Errorf("%s %s: %w", flag, assignment, problem.Cause)
		return problem
	}
	return nil
}

func setPath(holder reflect.Value, path, value string) *session.Problem {
	for walked := ""; path != ""; {
		if holder.Kind() == reflect.Pointer {
			if holder.IsNil() {
				holder.Set(reflect.New(holder.Type().Elem()))
			}
			holder = holder.Elem()
		}
		if holder.Kind() == reflect.Map {
			return setKey(holder, path, value)
		}
		if holder.Kind() != reflect.Struct {
			return session.Problemf("%s has no fields", strings.TrimSuffix(walked, "."))
		}
		var name string
		name, path, _ = strings.Cut(path, ".")
		fields := fieldsOf(holder)
		if holder = fields[name]; !holder.IsValid() {
			names := slices.Sorted(maps.Keys(fields))
			return session.Problemf("a policy has no field %s%s", walked, name).
				Fixf("The fields there are %s.", text.List(names, len(names))).Suggest(name, names, "%s%s", walked)
		}
		walked += name + "."
	}
	return setValue(holder, value)
}

func fieldsOf(holder reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(holder.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = holder.FieldByIndex(field.Index)
		}
	}
	return fields
}

// setKey takes the rest of the path whole, since a label's name may hold dots.
func setKey(holder reflect.Value, key, value string) *session.Problem {
	if holder.IsNil() {
		holder.Set(reflect.MakeMap(holder.Type()))
	}
	element := reflect.New(holder.Type().Elem()).Elem()
	if problem := setValue(element, value); problem != nil {
		return problem
	}
	if element.IsZero() {
		element = reflect.Value{}
	}
	holder.SetMapIndex(reflect.ValueOf(key).Convert(holder.Type().Key()), element)
	return nil
}

func setValue(field reflect.Value, value string) *session.Problem {
	field.SetZero()
	switch {
	case value == "" || value == "null":
		return nil
	case field.Kind() == reflect.String:
		field.SetString(strings.Trim(value, `"'`))
		return nil
	case field.Kind() == reflect.Slice && !strings.HasPrefix(value, "["):
		value = "[" + value + "]"
	}
	if yaml.UnmarshalStrict([]byte(value), field.Addr().Interface()) != nil {
		return session.Problemf("the value must be %s", manifest.DescribeType(field.Type()))
	}
	return nil
}

// SetPrice sets one field of costPricing. The value may have a dollar sign.
func SetPrice(pricing *v1alpha1.CostPricing, field, value string) *session.Problem {
	return setPath(reflect.ValueOf(pricing).Elem(), field, strings.TrimPrefix(strings.TrimSpace(value), "$"))
}
