package recommend

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Seal gives a draft its digest. Source, if not nil, is the receipt whose evidence
// the draft was made from: where their other inputs agree too, its digest holds.
func Seal(draft, source *v1alpha1.Receipt) {
	if source != nil && source.Algorithm == draft.Algorithm && slices.EqualFunc(source.Containers, draft.Containers, sameInputs) {
		draft.Digest = source.Digest
		return
	}
	draft.Digest = digest(draft)
}

func sameInputs(a, b v1alpha1.ContainerReceipt) bool {
	return a.Name == b.Name && reflect.DeepEqual(inputsOf(a.CPU), inputsOf(b.CPU)) && reflect.DeepEqual(inputsOf(a.Memory), inputsOf(b.Memory))
}

// digest identifies a receipt's inputs. It shows an edit, and is no signature:
// whoever may write records could compute it too.
func digest(receipt *v1alpha1.Receipt) string {
	inputs := v1alpha1.Receipt{Algorithm: receipt.Algorithm, Evidence: receipt.Evidence}
	for _, c := range receipt.Containers {
		inputs.Containers = append(inputs.Containers,
			v1alpha1.ContainerReceipt{Name: c.Name, CPU: inputsOf(c.CPU), Memory: inputsOf(c.Memory)})
	}
	encoded, _ := json.Marshal(inputs) // strings, integers and times always encode
	// A byte that is not UTF-8 encodes as an escape now, and as the character
	// itself once it has been stored.
	sum := sha256.Sum256(bytes.ReplaceAll(encoded, []byte(`\ufffd`), []byte("\ufffd")))
	return hex.EncodeToString(sum[:16])
}

func inputsOf(d *v1alpha1.Derivation) *v1alpha1.Derivation {
	if d == nil {
		return nil
	}
	return &v1alpha1.Derivation{
		Parameters: d.Parameters, Baseline: d.Baseline, OOMFloor: d.OOMFloor, Holds: d.Holds,
		Original: d.Original, RisenFrom: d.RisenFrom, WatchedAWeek: d.WatchedAWeek,
	}
}
