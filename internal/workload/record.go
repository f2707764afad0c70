package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/pkg/api/v1alpha1"
)

// RecordName names a workload's AttuneWorkload, as in deployment-web. The name
// also fits a label value and the end of an annotation key. A kind with an API
// group gets a hash, which tells it from a kind of the same name in another.
func RecordName(kind v1alpha1.WorkloadKind, name string) string {
	if group, bare := kind.Split(); group != "" {
		return HashedName(string(bare)+"-"+name, string(kind)+"/"+name)
	}
	whole := strings.ToLower(string(kind)) + "-" + name
	if len(whole) <= validation.LabelValueMaxLength && !hashed.MatchString(whole) && len(validation.IsDNS1123Subdomain(whole)) == 0 {
		return whole
	}
	return HashedName(whole, whole)
}

// RequestName names the one AttuneRequest that all the records of a workload follow.
func RequestName(record v1alpha1.AttuneWorkloadSpec) string {
	return RecordName(record.Kind, record.Name)
}

const hashLength = 10

var (
	// A name that looks cut is hashed again, so that it cannot take the record of
	// the workload whose name was cut to it.
	hashed  = regexp.MustCompile(`--[0-9a-f]{10}$`)
	illegal = regexp.MustCompile(`[^a-z0-9]+`)
)

// HashedName makes a legal name of at most 63 characters from as much of text
// as fits, and a hash of identity.
func HashedName(text, identity string) string {
	sum := sha256.Sum256([]byte(identity))
	text = strings.TrimLeft(illegal.ReplaceAllString(strings.ToLower(text), "-"), "-")
	text = strings.TrimRight(text[:min(len(text), validation.LabelValueMaxLength-hashLength-2)], "-")
	return strings.TrimLeft(text+"--"+hex.EncodeToString(sum[:])[:hashLength], "-")
}
