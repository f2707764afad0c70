// Package policyfile reads the policy of -f, and makes the edits of --set.
package policyfile

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/manifest"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

const (
	policyKind    = "AttunePolicy"
	maxObjects    = 10_000
	maxOtherKinds = 100
)

// File is a policy, with the defaults that its manifest also holds.
type File struct {
	// Policy is the chosen one of Policies. LoadAll chooses none.
	Policy   *v1alpha1.AttunePolicy
	Policies []*v1alpha1.AttunePolicy
	// name is how a message calls the file.
	name              string
	namespaceDefaults []v1alpha1.AttuneNamespaceDefaults
	clusterDefaults   []v1alpha1.AttuneDefaults
}

// contents is all that a manifest holds.
type contents struct {
	File
	names, otherKinds []string
	// mistyped is the error for an object of Attune's group, and of none of its kinds.
	mistyped error
}

// readContents refuses a manifest that has neither a policy nor defaults.
func readContents(source io.Reader, file string) (*contents, error) {
	content, err := manifest.Text(source)
	if err != nil {
		return nil, session.Problemf("cannot read %s: %w", file, err).Fixf("Give -f a file that holds an AttunePolicy, and little else.")
	}
	f := &contents{File: File{name: file}}
	if err := manifest.Each(content, f.add); err != nil {
		problem := session.Problemf("cannot read %s: %w", file, err)
		if hint := manifest.Hint(content); hint != "" {
			return nil, problem.Fixf("%s", hint)
		}
		return nil, problem.Fixf("%s describes the fields.", verdict.Kubectl("explain", "attunepolicy.spec"))
	}
	if len(f.Policies)+len(f.namespaceDefaults)+len(f.clusterDefaults) == 0 {
		return nil, f.noPolicy()
	}
	if f.mistyped != nil {
		return nil, session.Problemf("cannot read %s: %w", file, f.mistyped).Fixf("%s lists the kinds.", verdict.Kubectl("api-resources", "--api-group", v1alpha1.GroupVersion.Group))
	}
	return f, nil
}

func (f *contents) noPolicy() error {
	if len(f.otherKinds) > 0 {
		return session.Problemf("%s holds no AttunePolicy, only the kind %s", f.name, text.List(f.otherKinds, 4)).
			Fixf("A policy has `kind: AttunePolicy`. %s writes one.", ui.Attune("init"))
	}
	return session.Problemf("%s holds no AttunePolicy", f.name).Fixf("%s writes one.", ui.Attune("init"))
}

// choose finds a policy: the one of that name, or the only one.
func (f *contents) choose(name string) (*File, error) {
	switch i := slices.Index(f.names, name); {
	case len(f.Policies) == 0:
		return nil, f.noPolicy()
	case name == "" && len(f.Policies) == 1:
		f.Policy = f.Policies[0]
	case name == "" || i < 0:
		return nil, session.Problemf("%s holds %s", f.name, text.List(f.names, 8)).
			Fixf("Keep one in the file, or name the policy to preview, as in `explain %s -f FILE`.", f.names[0])
	default:
		f.Policy = f.Policies[i]
	}
	return &f.File, nil
}

func (f *contents) add(o manifest.Object) error {
	if len(f.Policies)+len(f.namespaceDefaults)+len(f.clusterDefaults) > maxObjects {
		return o.Fault(fmt.Errorf("the file has more than %s policies and defaults", text.Count(maxObjects)))
	}
	switch kind := o.GetKind(); kind {
	case policyKind:
		policy := &v1alpha1.AttunePolicy{}
		delete(o.Object, "status")
		f.Policies, f.names = append(f.Policies, policy), append(f.names, o.GetName())
		return parse(o, "policy", policy)
	case "AttuneClusterPolicy":
		stored := &v1alpha1.AttuneClusterPolicy{}
		delete(o.Object, "status")
		err := parse(o, "cluster policy", stored)
		policy := stored.In("")
		f.Policies, f.names = append(f.Policies, policy), append(f.names, policy.Name)
		return err
	case "AttuneNamespaceDefaults":
		f.namespaceDefaults = append(f.namespaceDefaults, v1alpha1.AttuneNamespaceDefaults{})
		return parse(o, kind+" object", &f.namespaceDefaults[len(f.namespaceDefaults)-1])
	case "AttuneDefaults":
		f.clusterDefaults = append(f.clusterDefaults, v1alpha1.AttuneDefaults{})
		return parse(o, kind+" object", &f.clusterDefaults[len(f.clusterDefaults)-1])
	default:
		if own := o.GroupVersionKind(); own.Group == v1alpha1.GroupVersion.Group && !session.Scheme().Recognizes(own) && f.mistyped == nil {
			f.mistyped = o.Fault(fmt.Errorf("there is no kind %q in apiVersion %q", kind, o.GetAPIVersion()), "kind")
		}
		if quoted := strconv.Quote(kind); len(f.otherKinds) < maxOtherKinds && !slices.Contains(f.otherKinds, quoted) {
			f.otherKinds = append(f.otherKinds, quoted)
		}
		return nil
	}
}

// parse refuses what the API server would. There is one apiVersion, so it may be left out.
func parse(o manifest.Object, noun string, into metav1.Object) error {
	switch version, err := v1alpha1.GroupVersion.String(), o.Decode(into); {
	case err != nil:
		return err
	case o.GetAPIVersion() != "" && o.GetAPIVersion() != version:
		return o.Fault(fmt.Errorf("the %s's apiVersion is %q, and must be %s", noun, o.GetAPIVersion(), version), "apiVersion")
	}
	if err := o.CheckName(); err != nil {
		return err
	}
	return validateSpec(o)
}
