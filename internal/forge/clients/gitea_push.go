package clients

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"

	"code.gitea.io/sdk/gitea"

	"attune.io/attune/internal/forge"
)

// Push takes a detour to replace a branch. Gitea 1.25's API cannot move one, and
// deleting it would close its request. So the commit is made on a spare branch,
// and Git's own protocol moves the real one there.
func (g *giteaRepository) Push(ctx context.Context, push forge.Push) error {
	if push.Replaces == "" {
		return g.commit(ctx, push.Branch, push)
	}
	spare := push.Branch + "-next"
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
	made, err := g.Head(ctx, spare)
	if err != nil {
		return err
	}
	return g.swap(ctx, push, spare, made.ID)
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

// swap moves the branch if it is still where it was, and deletes the spare. The
// server has the commit already, so the push carries an empty pack.
func (g *giteaRepository) swap(ctx context.Context, push forge.Push, spare, commit string) error {
	capabilities := "report-status"
	if len(commit) == 2*sha256.Size {
		capabilities += " object-format=sha256"
	}
	var body bytes.Buffer
	for _, command := range []string{
		fmt.Sprintf("%s %s refs/heads/%s\x00%s", push.Replaces, commit, push.Branch, capabilities),
		fmt.Sprintf("%s %s refs/heads/%s", commit, strings.Repeat("0", len(commit)), spare),
	} {
		fmt.Fprintf(&body, "%04x%s", len(command)+4, command)
	}
	const emptyPack = "PACK\x00\x00\x00\x02\x00\x00\x00\x00"
	sum := forge.HashLike(commit)
	sum.Write([]byte(emptyPack))
	body.WriteString("0000" + emptyPack + string(sum.Sum(nil)))

	address := fmt.Sprintf("%s/%s/%s.git/git-receive-pack", giteaRoot(g.options), g.owner, g.name)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, &body)
	if err != nil {
		return forge.Explain(err)
	}
	request.Header.Set("Content-Type", "application/x-git-receive-pack-request")
	request.SetBasicAuth(userAgent, g.options.Token)
	response, err := g.options.HTTP.Do(request)
	if err != nil {
		return forge.Explain(err)
	}
	defer response.Body.Close()
	report, err := io.ReadAll(response.Body)
	if err != nil || bytes.Contains(report, []byte("ok refs/heads/"+push.Branch+"\n")) {
		return forge.Explain(err)
	}
	if err := stillAt(ctx, g, push); err != nil {
		return err
	}
	return forge.Failed("the forge refused to move the branch", "no rule may protect attune/ branches",
		fmt.Errorf("%q", forge.Excerpt(request, bytes.NewReader(report))))
}
