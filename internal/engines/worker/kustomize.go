package worker

import (
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"attune.io/attune/internal/edit"
)

func kustomize(repository edit.Contents, dir string) (string, error) {
	memory := filesys.MakeFsInMemory()
	for name, content := range repository {
		if err := memory.WriteFile("/"+name, content); err != nil {
			return "", err
		}
	}
	options := krusty.MakeDefaultOptions()
	// Flux builds so, and there is nothing in memory but the repository.
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(memory, "/"+dir)
	if err != nil {
		return "", err
	}
	text, err := built.AsYaml()
	return string(text), err
}
