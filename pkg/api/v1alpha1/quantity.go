package v1alpha1

import (
	"errors"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Quantity is an amount as Kubernetes spells it, such as 250m, 2 or 512Mi. It
// stays text until it is parsed, so that a bad value cannot break a list.
//
// +kubebuilder:validation:Type=""
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:Pattern=`^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$`
type Quantity string

// Parsing and comparing take time that grows with the exponent's value.
var hugeExponent = regexp.MustCompile(`[eE][+-]?[0-9]{3}`)

// UnmarshalJSON accepts any value.
func (q *Quantity) UnmarshalJSON(data []byte) error { return readText(data, q) }

// Parse reads the quantity.
func (q Quantity) Parse() (resource.Quantity, error) {
	const longest = 64
	text := strings.TrimSpace(string(q))
	if len(text) <= longest && !hugeExponent.MatchString(text) {
		if parsed, err := resource.ParseQuantity(text); err == nil {
			return parsed, nil
		}
	}
	return resource.Quantity{}, errors.New("not a quantity")
}
