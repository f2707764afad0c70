package clients

import (
	"context"
	"encoding/base64"

	"code.gitea.io/sdk/gitea"

	"attune.io/attune/internal/forge"
)

// Push replaces a branch by way of a spare one, as deleting it would close its request.
func (g *giteaRepository) Push(ctx context.Context, push forge.Push) error {
	if push.Replaces == "" {
		return g.commit(ctx, push.Branch, push)
	}
	spare := spareOf(push)
	_, err := g.Head(ctx, spare)
	if err == nil {
		// A run that was cut short left it.
		_, _, err = g.api(ctx).DeleteRepoBranch(g.owner, g.name, spare)
	}
	if err != nil && !forge.IsNotFound(err) {
		return forge.Explain(err)
	}
	if err := g.commit(ctx, spare, push); err != nil {
		return err
	}
	return swap(ctx, g, g.options, giteaRoot(g.options), push)
}

// commit starts from the base branch, as Gitea takes no commit. It refuses a
// file that has changed there since it was read.
func (g *giteaRepository) commit(ctx context.Context, branch string, push forge.Push) error {
	options := gitea.ChangeFilesOptions{Branch: push.BaseBranch, NewBranch: branch, Message: push.Message}
	for _, f := range push.Files {
		operation := "update"
		if f.Blob == "" {
			operation = "create"
		}
		options.Files = append(options.Files, &gitea.ChangeFileOperation{
			Operation: operation, Path: f.Path, SHA: f.Blob, Content: base64.StdEncoding.EncodeToString(f.Content),
		})
	}
	_, _, err := g.api(ctx).ChangeFiles(g.owner, g.name, options)
	return forge.Explain(err)
}
