package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// refuseFractions finds the bare fractions in a spec. Decimals and quantities
// decode from any value, but their schema takes only a string or a whole number.
func refuseFractions(document []byte) error {
	var policy struct {
		Spec any `json:"spec"`
	}
	if err := json.Unmarshal(document, &policy); err != nil {
		return err
	}
	return errors.Join(fractionsIn(policy.Spec, "spec")...)
}

func fractionsIn(value any, path string) (found []error) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, fractionsIn(value[key], path+"."+key)...)
		}
	case []any:
		for i, item := range value {
			found = append(found, fractionsIn(item, fmt.Sprintf("%s[%d]", path, i))...)
		}
	case float64:
		if value != math.Trunc(value) {
			found = append(found, fmt.Errorf(`%s needs quotes, as in "%v", since the API server refuses a bare fraction`, path, value))
		}
	}
	return found
}
