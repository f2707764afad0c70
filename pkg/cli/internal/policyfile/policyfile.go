// Package policyfile reads the policy of -f, and makes the edits of --set.
package policyfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

const (
	policyKind      = "AttunePolicy"
	largestManifest = 64 << 20
)

// File is a policy, with the defaults that its manifest also holds.
type File struct {
	Policy *v1alpha1.AttunePolicy
	// name is how a message calls the file.
	name              string
	namespaceDefaults []v1alpha1.AttuneNamespaceDefaults
	clusterDefaults   []v1alpha1.AttuneDefaults
}

// contents is all that a manifest holds.
type contents struct {
	File
	policies          []*v1alpha1.AttunePolicy
	names, otherKinds []string
}

// readPolicy finds a policy among a manifest's documents: the one of that name,
// or the only one. It takes UTF-16 too, which PowerShell's redirection writes.
func readPolicy(manifest io.Reader, file, name string) (*File, error) {
	limited := &io.LimitedReader{R: manifest, N: largestManifest + 1}
	content, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, session.Problemf("cannot read %s: %w", file, err).Fixf("Give -f a file that holds an AttunePolicy.")
	}
	if limited.N == 0 {
		return nil, session.Problemf("%s is larger than %d MiB", file, largestManifest>>20).Fixf("Give -f a file that holds only the policy.")
	}
	f := contents{File: File{name: file}}
	if err := f.read(content); err != nil {
		return nil, withFix(session.Problemf("cannot read %s: %w", file, err), content)
	}
	switch i := slices.Index(f.names, name); {
	case len(f.policies) == 0 && len(f.otherKinds) > 0:
		return nil, session.Problemf("%s holds no AttunePolicy, only the kind %s", file, text.List(f.otherKinds, 4)).
			Fixf("A policy has `kind: AttunePolicy`. %s writes one.", ui.Attune("init"))
	case len(f.policies) == 0:
		return nil, session.Problemf("%s holds no AttunePolicy", file).Fixf("%s writes one.", ui.Attune("init"))
	case name == "" && len(f.policies) == 1:
		f.Policy = f.policies[0]
	case name == "" || i < 0:
		return nil, session.Problemf("%s holds %s", file, text.List(f.names, 8)).
			Fixf("Keep one in the file, or name the policy to preview, as in `explain %s -f FILE`.", f.names[0])
	default:
		f.Policy = f.policies[i]
	}
	return &f.File, nil
}

// pasted lists what a copy from a web page or a chat leaves in a file.
var pasted = []struct {
	trace *regexp.Regexp
	fix   string
}{
	{regexp.MustCompile("(?m)^```"), "Line %d is a Markdown fence: remove it."},
	{regexp.MustCompile(`(?m)(^|:) *\x{a0}`), "Line %d has no-break spaces: use plain ones."},
}

func withFix(problem *session.Problem, content []byte) error {
	for _, p := range pasted {
		if at := p.trace.FindIndex(content); at != nil {
			return problem.Fixf(p.fix, 1+bytes.Count(content[:at[0]], []byte("\n")))
		}
	}
	return problem.Fixf("%s describes the fields.", verdict.Kubectl("explain", "attunepolicy.spec"))
}

func (f *contents) read(content []byte) error {
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			document, err = asJSON(document)
		}
		if err == nil {
			err = f.add(document)
		}
		if err != nil {
			return err
		}
	}
}

func asJSON(document []byte) ([]byte, error) {
	converted, err := yaml.YAMLToJSONStrict(document)
	// The YAML parser refuses some of JSON's escapes.
	if err != nil && json.Valid(document) {
		return document, nil
	}
	return converted, err
}

// add takes a document as JSON, and the items of a list such as kubectl prints.
func (f *contents) add(document []byte) error {
	var head struct {
		metav1.TypeMeta `json:",inline"`

		Items []json.RawMessage `json:"items"`
	}
	// A document that is not an object is ignored.
	_ = strictjson.UnmarshalCaseSensitivePreserveInts(document, &head)
	switch kind := fmt.Sprintf("%q", head.Kind); {
	case head.Kind == policyKind:
		policy := &v1alpha1.AttunePolicy{}
		err := parse(document, head.TypeMeta, "policy", policy)
		policy.Status = v1alpha1.AttunePolicyStatus{}
		f.policies, f.names = append(f.policies, policy), append(f.names, policy.Name)
		return err
	case head.Kind == "AttuneNamespaceDefaults":
		f.namespaceDefaults = append(f.namespaceDefaults, v1alpha1.AttuneNamespaceDefaults{})
		return parse(document, head.TypeMeta, head.Kind+" object", &f.namespaceDefaults[len(f.namespaceDefaults)-1])
	case head.Kind == "AttuneDefaults":
		f.clusterDefaults = append(f.clusterDefaults, v1alpha1.AttuneDefaults{})
		return parse(document, head.TypeMeta, head.Kind+" object", &f.clusterDefaults[len(f.clusterDefaults)-1])
	case strings.HasSuffix(head.Kind, "List"):
		for _, item := range head.Items {
			if err := f.add(item); err != nil {
				return err
			}
		}
	case head.Kind != "" && !slices.Contains(f.otherKinds, kind):
		f.otherKinds = append(f.otherKinds, kind)
	}
	return nil
}

// goFieldName matches the names of embedded structs in a decoder's path.
var goFieldName = regexp.MustCompile(`\b[A-Z]\w*\.`)

// parse refuses what the API server would, such as a field name in another case.
func parse(document []byte, head metav1.TypeMeta, noun string, into metav1.Object) error {
	unknown, err := strictjson.UnmarshalStrict(document, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s must be %s, and not a %s", goFieldName.ReplaceAllString(mismatch.Field, ""), describeType(mismatch.Type), mismatch.Value)
	}
	switch version := v1alpha1.GroupVersion.String(); {
	case err != nil:
	case head.APIVersion != "" && head.APIVersion != version:
		err = fmt.Errorf("the %s's apiVersion is %q, and must be %s", noun, head.APIVersion, version)
	case into.GetName() == "":
		err = fmt.Errorf("the %s has no metadata.name", noun)
	case len(validation.IsDNS1123Subdomain(into.GetName())) > 0:
		err = fmt.Errorf("metadata.name %q may hold only lower-case letters, digits, - and dots", into.GetName())
	default:
		err = refuseFractions(document)
	}
	return errors.Join(append(unknown, err)...)
}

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
