package v1alpha1

import "encoding/json"

// Decimal is a number in quotes, such as "1.5", or a bare whole number.
//
// +kubebuilder:validation:Type=""
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:Pattern=`^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$`
type Decimal string

// UnmarshalJSON accepts any value.
func (d *Decimal) UnmarshalJSON(data []byte) error { return readText(data, d) }

// readText keeps a string's content and any other value's spelling. It cannot
// fail: one stored object that does not decode would hide all of its kind
// from the agent, so values are judged later, one object at a time.
func readText[T ~string](data []byte, into *T) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		text = string(data)
	}
	*into = T(text)
	return nil
}
