package settings

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"attune.io/attune/internal/text"
)

// Error is one value that cannot be used.
type Error struct {
	// Field is the path under the spec of the object that Origin names.
	Field string
	// Value is as it was written, without credentials.
	Value  string
	Origin Origin
	// Problem is a clause that names the field and the rule.
	Problem string
	// Example is a value that would be valid.
	Example string
}

func (e Error) Error() string {
	const maxLength = 80
	found := "set " + e.Origin.phrase()
	if e.Value != "" {
		found = fmt.Sprintf("found %.*q %s", maxLength, e.Value, e.Origin.phrase())
	}
	if e.Example == "" {
		return fmt.Sprintf("%s (%s)", e.Problem, found)
	}
	return fmt.Sprintf("%s (%s; valid example: %s)", e.Problem, found, e.Example)
}

// Errors is every problem of a configuration, in the order of its fields.
type Errors []Error

func (errs Errors) Error() string { return text.Join(errs, "; ", Error.Error) }

// Except drops the errors that an object had before an edit, so that a stored
// invalid value does not block an unrelated change.
func (errs Errors) Except(before Errors) Errors {
	return slices.DeleteFunc(slices.Clone(errs), func(e Error) bool { return slices.Contains(before, e) })
}

// FieldErrors converts the list for an admission response.
func (errs Errors) FieldErrors() field.ErrorList {
	var list field.ErrorList
	for _, e := range errs {
		detail := e.Problem
		if e.Example != "" {
			detail += " (valid example: " + e.Example + ")"
		}
		path := field.NewPath("spec", e.Field)
		if e.Value == "" {
			list = append(list, field.Invalid(path, field.OmitValueType{}, detail))
		} else {
			list = append(list, field.Invalid(path, e.Value, detail))
		}
	}
	return list
}
