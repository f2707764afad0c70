package settings

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
)

// credentialName matches the headers and parameters that carry a credential. The
// CRDs refuse new ones by the same pattern.
var credentialName = regexp.MustCompile(`(?i)(auth([^o]|oriz|$)|assertion|bearer|cookie|credential|jwt|key|pass(code|phrase|w)|pwd|secret|session|signature|token)`)

// Exposure is a credential that is stored in clear. It works, but whoever may
// read the object that holds it can use it too.
type Exposure struct {
	// Field is its path under the spec of the object that Origin names.
	Field  string
	Origin Origin
	// What names the credential without its value, and Fix says where it belongs.
	What, Fix string
}

// Problem is a clause that starts with the field.
func (e Exposure) Problem() string {
	return fmt.Sprintf("%s holds %s in clear, for anyone who may read the object", e.Field, e.What)
}

func (e Exposure) String() string {
	return fmt.Sprintf("%s (set %s); %s", e.Problem(), e.Origin.phrase(), e.Fix)
}

func (f setting) expose(what, fix string) {
	f.run.exposures = append(f.run.exposures, Exposure{Field: f.field, Origin: f.origin, What: what, Fix: fix})
}

// exposeNamed records the headers or parameters whose names are a credential's.
func exposeNamed[V any](f setting, pairs map[string]V) {
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		if credentialName.MatchString(name) {
			f.expose(fmt.Sprintf("the credential %.*q", maxKeyBytes, name), "send it as a header, from a Secret that headersSecret names")
		}
	}
}

// exposeAddress records the credentials in a URL. A password belongs in the
// Secret that secretField names.
func (f setting) exposeAddress(secretField string) {
	address, err := url.Parse(f.text)
	if err != nil {
		return
	}
	if address.User != nil {
		f.expose("a user or password", "move it to a Secret, and name that in "+secretField)
	}
	exposeNamed(f, address.Query())
}
