package clients

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"

	"attune.io/attune/internal/forge"
)

// spareOf names the branch on which a commit is made before it replaces another. Neither
// Gitea's nor GitLab's API can move a branch on the condition that it has not moved, and
// Git's own protocol can.
func spareOf(push forge.Push) string { return push.Branch + "-next" }

// swap moves the branch to the spare's commit if it is still where it was, and deletes the
// spare. The server has the commit already, so the push carries an empty pack.
func swap(ctx context.Context, f forge.Forge, o Options, server string, push forge.Push) error {
	made, err := f.Head(ctx, spareOf(push))
	if err != nil {
		return err
	}
	capabilities := "report-status"
	if len(made.ID) == 2*sha256.Size {
		capabilities += " object-format=sha256"
	}
	var body bytes.Buffer
	for _, command := range []string{
		fmt.Sprintf("%s %s refs/heads/%s\x00%s", push.Replaces, made.ID, push.Branch, capabilities),
		fmt.Sprintf("%s %s refs/heads/%s", made.ID, strings.Repeat("0", len(made.ID)), spareOf(push)),
	} {
		fmt.Fprintf(&body, "%04x%s", len(command)+4, command)
	}
	const emptyPack = "PACK\x00\x00\x00\x02\x00\x00\x00\x00"
	sum := forge.HashLike(made.ID)
	sum.Write([]byte(emptyPack))
	body.WriteString("0000" + emptyPack + string(sum.Sum(nil)))

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprintf("%s/%s.git/git-receive-pack", server, o.Repository), &body)
	if err != nil {
		return forge.Explain(err)
	}
	request.Header.Set("Content-Type", "application/x-git-receive-pack-request")
	request.SetBasicAuth(userAgent, o.Token)
	response, err := o.HTTP.Do(request)
	if err != nil {
		return forge.Explain(err)
	}
	defer response.Body.Close()
	report, err := io.ReadAll(response.Body)
	if err != nil || bytes.Contains(report, []byte("ok refs/heads/"+push.Branch+"\n")) {
		return forge.Explain(err)
	}
	return refusedMove(ctx, f, push, forge.Excerpt(request, bytes.NewReader(report)))
}

// refusedMove explains a conditional move that failed.
func refusedMove(ctx context.Context, f forge.Forge, push forge.Push, answer string) error {
	head, err := f.Head(ctx, push.Branch)
	switch {
	case err != nil:
		return err
	case head.ID != push.Replaces:
		return forge.Moved()
	}
	return forge.Failed("the forge refused to move the branch", "no rule may protect attune/ branches", fmt.Errorf("%q", answer))
}
