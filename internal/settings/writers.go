package settings

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

// maxShownValue is the longest value that a record keeps as it is.
const maxShownValue = 24

// Chosen lists the type, and each value that someone has set, for a record to keep.
// The list is shared, and must not be changed.
func (s *Settings) Chosen() []v1alpha1.SettingValue { return s.chosen }

func chosenOf(values []Value) (chosen []v1alpha1.SettingValue) {
	for _, v := range values {
		if v.Origin != builtIn && !selects(v.Field) || v.Field == "updateStrategy.type" {
			chosen = append(chosen, v.Stored())
		}
	}
	return chosen
}

// Stored returns a value as a record keeps it. A record's readers may have no right to
// the defaults, so what describes an outside service is kept only as a digest.
func (v Value) Stored() v1alpha1.SettingValue {
	stored := v1alpha1.SettingValue{Container: v.Container, Field: v.Field, Value: v.Text}
	outside := strings.HasPrefix(v.Field, "metricsSource.") && strings.Count(v.Field, ".") > 1 || strings.Contains(v.Field, ".export.")
	if outside || len(v.Text) > maxShownValue {
		sum := sha256.Sum256([]byte(v.Text))
		stored.Value, stored.Digest = "", hex.EncodeToString(sum[:4])
	}
	return stored
}

// InEffect finds the value that a container gets, which may be its entry's or the policy's.
func (s *Settings) InEffect(container, field string) (Value, bool) {
	for _, entry := range []string{container, v1alpha1.AnyContainer, ""} {
		i := slices.IndexFunc(s.values, func(v Value) bool { return v.Field == field && v.Container == entry })
		if i >= 0 && (container != "" || entry == "") {
			return s.values[i], true
		}
	}
	return Value{Field: field, Origin: builtIn}, false
}

// Path is a field's place under spec. The container is empty outside containerPolicies.
func Path(container, field string) string {
	if container != "" {
		return "containerPolicies[" + container + "]." + field
	}
	return field
}

func writersOf(in Inputs) map[Origin][]metav1.ManagedFieldsEntry {
	writers := map[Origin][]metav1.ManagedFieldsEntry{}
	if in.Policy != nil {
		writers[Origin{LayerPolicy, in.Policy.Name}] = in.Policy.ManagedFields
	}
	for i := range in.NamespaceDefaults {
		if d := &in.NamespaceDefaults[i]; in.Policy == nil || d.Namespace == in.Policy.Namespace {
			writers[Origin{LayerNamespaceDefaults, d.Name}] = d.ManagedFields
		}
	}
	for i := range in.ClusterDefaults {
		writers[Origin{LayerClusterDefaults, in.ClusterDefaults[i].Name}] = in.ClusterDefaults[i].ManagedFields
	}
	return writers
}

// SetBy returns the object that holds a value, as Kind/name, and the field manager that
// wrote it there. The manager is empty if the object does not say.
func (s *Settings) SetBy(v Value) (object, manager string) {
	holder, path := Origin{LayerPolicy, s.Policy}, strings.Split("f:spec f:"+strings.ReplaceAll(v.Field, ".", " f:"), " ")
	object = v1alpha1.RefTo(s.Policy).Object()
	switch v.Origin.Layer {
	case LayerPolicy, LayerClusterPolicy:
	case LayerContainer:
		path = slices.Insert(path, 1, "f:containerPolicies", fmt.Sprintf(`k:{"containerName":%q}`, v.Origin.Name))
	case LayerProfile:
		object, path = v.Origin.String()+" of "+object, []string{"f:spec", "f:runtimeProfile"}
	case LayerPreset:
		preset, _ := s.Lookup("preset")
		object, manager = s.SetBy(preset)
		return v.Origin.String() + " of " + object, manager
	case LayerNamespaceDefaults:
		holder, object = v.Origin, "AttuneNamespaceDefaults/"+v.Origin.Name
	case LayerClusterDefaults:
		holder, object = v.Origin, "AttuneDefaults/"+v.Origin.Name
	default:
		return v.Origin.String(), ""
	}
	deepest, latest := 0, time.Time{}
	for _, entry := range s.writers[holder] {
		depth, at := ownedDepth(entry, path), ptr.Deref(entry.Time, metav1.Time{}).Time
		if depth > deepest || depth > 0 && depth == deepest && !at.Before(latest) {
			manager, deepest, latest = entry.Manager, depth, at
		}
	}
	return object, manager
}

// fieldSet is the tree in a managed fields entry.
type fieldSet map[string]fieldSet

// ownedDepth returns how much of a path leads to what a manager owns, or zero. An atomic
// list is owned whole, so the path may end early.
func ownedDepth(entry metav1.ManagedFieldsEntry, path []string) int {
	var fields fieldSet
	if entry.Subresource != "" || entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
		return 0
	}
	for depth, key := range path {
		if len(fields) == 0 {
			return depth
		}
		var owned bool
		if fields, owned = fields[key]; !owned {
			return 0
		}
	}
	return len(path)
}
