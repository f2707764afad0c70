package settings

import (
	"slices"
	"strings"
)

// unsupported lists the fields that the schema has and the agent does not act
// on. They are refused, never ignored. A row covers a field and all below it;
// "field=value" covers one value.
var unsupported = []string{}

func unsupportedIn(s *Settings) Errors {
	var errs Errors
	for _, row := range unsupported {
		field, refused, _ := strings.Cut(row, "=")
		i := slices.IndexFunc(s.values, func(v Value) bool {
			covered := v.Field == field || strings.HasPrefix(v.Field, field+".")
			return covered && v.Origin != builtIn && (refused == "" || v.Text == refused)
		})
		if i >= 0 {
			f := setting{field: field, origin: s.values[i].Origin}
			errs = append(errs, Error{
				Field: f.path(), Value: refused, Origin: f.origin,
				Problem: f.path() + " is not supported by this version of Attune; remove it",
			})
		}
	}
	return errs
}
