package policyfile

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
)

// Flags are -f and --set.
type Flags struct {
	Session *session.Session
	File    string
	Sets    []string
	// read is kept, since standard input can be read only once.
	read *contents
}

// Wanted reports whether either flag was given.
func (f *Flags) Wanted() bool { return f.File != "" || len(f.Sets) > 0 }

// Apply makes the edits of --set.
func (f *Flags) Apply(policy *v1alpha1.AttunePolicy) error {
	for _, assignment := range f.Sets {
		if err := Set(policy, assignment); err != nil {
			return err
		}
	}
	return nil
}

// Load reads the file of -f. The policy's name may be empty if it holds only one.
func (f *Flags) Load(policy string) (*File, error) {
	if _, err := f.LoadAll(); err != nil {
		return nil, err
	}
	return f.read.choose(policy)
}

// LoadAll reads the file of -f, which may hold any number of policies, or only defaults. Without -f it is empty.
func (f *Flags) LoadAll() (*File, error) {
	if f.File == "" {
		return &File{}, nil
	}
	if f.read == nil {
		source, name, err := f.Session.OpenFile(f.File)
		if err != nil {
			return nil, session.Problemf("%w", err).Fixf("Give -f a file that holds an AttunePolicy.")
		}
		defer source.Close()
		if f.read, err = readContents(source, name); err != nil {
			return nil, err
		}
	}
	return &f.read.File, nil
}

// Read is Load for a command's target. It puts a policy that names no namespace in the given one.
func (f *Flags) Read(namespace string, target selection.Target) (*File, error) {
	if target.Kind != nil {
		target.Name = ""
	}
	file, err := f.Load(target.Name)
	if err != nil {
		return nil, err
	}
	if flag, own := *f.Session.Flags.Namespace, file.Policy.Namespace; flag != "" && own != "" && flag != own {
		return nil, session.Problemf("the policy in %s is for namespace %q, and -n says %q", file.name, own, flag).Fixf("Drop -n.")
	}
	file.Policy.Namespace = cmp.Or(file.Policy.Namespace, namespace)
	return file, nil
}

// Inputs returns a policy with the file's defaults. As with kubectl apply, those
// that name no namespace are in the given one.
func (f *File) Inputs(policy *v1alpha1.AttunePolicy, namespace string) settings.Inputs {
	in := settings.Inputs{Policy: policy, NamespaceDefaults: slices.Clone(f.namespaceDefaults), ClusterDefaults: f.clusterDefaults}
	for i, defaults := range in.NamespaceDefaults {
		in.NamespaceDefaults[i].Namespace = cmp.Or(defaults.Namespace, namespace)
	}
	return in
}

// Over returns a reader that lists the defaults as they would be once the file is applied.
func (f *File) Over(reader client.Reader, namespace string) client.Reader {
	return overlay{reader, f.Inputs(nil, namespace)}
}

type overlay struct {
	client.Reader
	settings.Inputs
}

// List adds the file's defaults even if the stored ones cannot be read.
func (o overlay) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	err := o.Reader.List(ctx, into, options...)
	switch list := into.(type) {
	case *v1alpha1.AttuneNamespaceDefaultsList:
		list.Items = applied(list.Items, o.NamespaceDefaults, func(d v1alpha1.AttuneNamespaceDefaults) string { return d.Namespace + "/" + d.Name })
	case *v1alpha1.AttuneDefaultsList:
		list.Items = applied(list.Items, o.ClusterDefaults, func(d v1alpha1.AttuneDefaults) string { return d.Name })
	}
	return err
}

// applied adds objects, each in place of an earlier one with the same key.
func applied[T any](stored, added []T, key func(T) string) []T {
	all := slices.Clone(stored)
	for _, object := range added {
		all = append(slices.DeleteFunc(all, func(old T) bool { return key(old) == key(object) }), object)
	}
	return all
}
