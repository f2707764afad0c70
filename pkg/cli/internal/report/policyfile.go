package report

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
)

// ReadPolicy finds a policy among a manifest's documents: the one of that name,
// or the only one. It takes UTF-16 too, which PowerShell's redirection writes.
func ReadPolicy(manifest io.Reader, file, name string) (*v1alpha1.AttunePolicy, error) {
	decoded := transform.NewReader(manifest, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	var policies []*v1alpha1.AttunePolicy
	var names []string
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(decoded)); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var policy *v1alpha1.AttunePolicy
		if err == nil {
			policy, err = parsePolicy(document)
		}
		if err != nil {
			return nil, session.Problemf("cannot read %s: %w", file, err).Fixf("`kubectl explain attunepolicy.spec` describes the fields.")
		}
		if policy != nil {
			policies, names = append(policies, policy), append(names, policy.Name)
		}
	}
	switch i := slices.Index(names, name); {
	case len(policies) == 0:
		return nil, session.Problemf("%s holds no AttunePolicy", file).Fixf("`kubectl attune init` writes one.")
	case name == "" && len(policies) == 1:
		return policies[0], nil
	case name == "" || i < 0:
		return nil, session.Problemf("%s holds %s", file, text.List(names, 8)).Fixf("Name the policy to preview, as in `explain %s -f FILE`.", names[0])
	default:
		return policies[i], nil
	}
}

// parsePolicy returns nil for another kind. Like the API server, it minds the
// case of field names.
func parsePolicy(document []byte) (*v1alpha1.AttunePolicy, error) {
	asJSON, err := yaml.YAMLToJSONStrict(document)
	if err != nil {
		return nil, err
	}
	var head metav1.TypeMeta
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(asJSON, &head); err != nil || head.Kind != "AttunePolicy" {
		return nil, nil //nolint:nilerr,nilnil // Other documents are none of our business.
	}
	policy := &v1alpha1.AttunePolicy{}
	unknown, err := strictjson.UnmarshalStrict(asJSON, policy)
	if err == nil && policy.Name == "" {
		err = errors.New("the policy has no metadata.name")
	}
	policy.Status = v1alpha1.AttunePolicyStatus{}
	return policy, errors.Join(append(unknown, err)...)
}
