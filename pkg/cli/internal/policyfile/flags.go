package policyfile

import (
	"os"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
)

// Flags are -f and --set.
type Flags struct {
	Session *session.Session
	File    string
	Sets    []string
}

// Apply makes the edits of --set.
func (f *Flags) Apply(policy *v1alpha1.AttunePolicy) error {
	for _, assignment := range f.Sets {
		if err := Set(policy, assignment); err != nil {
			return err
		}
	}
	return nil
}

// Read returns the policy of -f, in the given namespace if it names none.
func (f *Flags) Read(namespace string, target selection.Target) (*v1alpha1.AttunePolicy, error) {
	name := target.Name
	if target.Kind != nil {
		name = ""
	}
	policy, file, err := ReadPolicyFile(f.Session, f.File, name)
	if err != nil {
		return nil, err
	}
	if flag := *f.Session.Flags.Namespace; policy.Namespace == "" {
		policy.Namespace = namespace
	} else if flag != "" && flag != policy.Namespace {
		return nil, session.Problemf("the policy in %s is for namespace %q, and -n says %q", file, policy.Namespace, flag).Fixf("Drop -n.")
	}
	return policy, nil
}

// ReadPolicyFile reads what -f names. file is how a message calls it.
func ReadPolicyFile(s *session.Session, path, name string) (policy *v1alpha1.AttunePolicy, file string, err error) {
	manifest, file := s.In, "standard input"
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, "", session.Problemf("%w", err).Fixf("Give -f a file that holds an AttunePolicy.")
		}
		defer opened.Close()
		manifest, file = opened, path
	}
	policy, err = readPolicy(manifest, file, name)
	return policy, file, err
}
