package v1alpha1

import (
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
)

// Millicores is an amount of CPU, written as a Quantity such as 480m.
// +kubebuilder:validation:Type=string
// +kubebuilder:validation:Format=""
type Millicores int64

// Bytes is an amount of memory, written as a Quantity such as 650Mi.
// +kubebuilder:validation:Type=string
// +kubebuilder:validation:Format=""
type Bytes int64

func (m Millicores) String() string { return size.Format(size.CPU, int64(m)) }
func (b Bytes) String() string      { return size.Format(size.Memory, int64(b)) }

// MarshalJSON writes a Quantity.
func (m Millicores) MarshalJSON() ([]byte, error) { return json.Marshal(m.String()) }

// MarshalJSON writes a Quantity.
func (b Bytes) MarshalJSON() ([]byte, error) { return json.Marshal(b.String()) }

// UnmarshalJSON reads a Quantity.
func (m *Millicores) UnmarshalJSON(data []byte) error { return readAmount(data, size.CPU, m) }

// UnmarshalJSON reads a Quantity.
func (b *Bytes) UnmarshalJSON(data []byte) error { return readAmount(data, size.Memory, b) }

func readAmount[T ~int64](data []byte, r size.Resource, into *T) error {
	if string(data) == "null" {
		return nil
	}
	q, err := Quantity(strings.Trim(string(data), `"`)).Parse()
	if err != nil {
		return fmt.Errorf("%.40s is %w", data, err)
	}
	*into = T(size.FromQuantity(r, q))
	return nil
}

// Size is one container's CPU and memory. Zero means not set.
type Size struct {
	// +optional
	CPURequest Millicores `json:"cpuRequest,omitempty"`
	// +optional
	MemoryRequest Bytes `json:"memoryRequest,omitempty"`
	// +optional
	CPULimit Millicores `json:"cpuLimit,omitempty"`
	// +optional
	MemoryLimit Bytes `json:"memoryLimit,omitempty"`
}

// SizeOf reads a container's requirements as they are written.
func SizeOf(requirements corev1.ResourceRequirements) Size {
	var s Size
	for _, r := range size.Resources {
		s = s.With(r, size.In(requirements.Requests, r), size.In(requirements.Limits, r))
	}
	return s
}

// Request returns the request for cpu (millicores) or memory (bytes).
func (s Size) Request(r corev1.ResourceName) int64 {
	if r == size.CPU {
		return int64(s.CPURequest)
	}
	return int64(s.MemoryRequest)
}

// Limit returns the limit for cpu (millicores) or memory (bytes).
func (s Size) Limit(r corev1.ResourceName) int64 {
	if r == size.CPU {
		return int64(s.CPULimit)
	}
	return int64(s.MemoryLimit)
}

// With returns a copy with the request and limit of one resource replaced.
func (s Size) With(r corev1.ResourceName, request, limit int64) Size {
	if r == size.CPU {
		s.CPURequest, s.CPULimit = Millicores(request), Millicores(limit)
	} else {
		s.MemoryRequest, s.MemoryLimit = Bytes(request), Bytes(limit)
	}
	return s
}

// Sizes holds a Size for each container, by name.
type Sizes map[string]Size
