package clients

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/google/go-github/v92/github"

	"attune.io/attune/internal/forge"
)

type gitHub struct {
	api         *github.Client
	owner, name string
	graphQL     string
}

func newGitHub(o Options, owner, name string) (forge.Forge, error) {
	root := o.Endpoint.URL.String() + "/"
	api, err := github.NewClient(github.WithHTTPClient(o.HTTP), github.WithAuthToken(o.Token), github.WithURLs(&root, &root),
		github.WithUserAgent(userAgent), github.WithDisableRateLimitCheck())
	// GitHub Enterprise Server has /api/graphql beside /api/v3.
	return &gitHub{api: api, owner: owner, name: name, graphQL: strings.TrimSuffix(root, "v3/") + "graphql"}, forge.Explain(err)
}

func (g *gitHub) Head(ctx context.Context, branch string) (forge.Commit, error) {
	ref, _, err := g.api.Git.GetRef(ctx, g.owner, g.name, "heads/"+branch)
	if err != nil {
		return forge.Commit{}, forge.Explain(err)
	}
	commit, _, err := g.api.Git.GetCommit(ctx, g.owner, g.name, ref.GetObject().GetSHA())
	if err != nil {
		return forge.Commit{}, forge.Explain(err)
	}
	head := forge.Commit{ID: commit.GetSHA(), Message: commit.GetMessage()}
	for _, parent := range commit.Parents {
		head.Parents = append(head.Parents, parent.GetSHA())
	}
	return head, nil
}

func (g *gitHub) Ahead(ctx context.Context, base, head string) (int, error) {
	comparison, _, err := g.api.Repositories.CompareCommits(ctx, g.owner, g.name, base, head, &github.ListOptions{PerPage: 1})
	return comparison.GetAheadBy(), forge.Explain(err)
}

func (g *gitHub) Files(ctx context.Context, commit string) ([]forge.Entry, error) {
	tree, _, err := g.api.Git.GetTree(ctx, g.owner, g.name, commit, true)
	if err != nil {
		return nil, forge.Explain(err)
	}
	if tree.GetTruncated() {
		return nil, tooManyFiles()
	}
	var entries []forge.Entry
	for _, e := range tree.Entries {
		if e.GetType() != "tree" {
			entries = append(entries, forge.Entry{Path: e.GetPath(), Blob: e.GetSHA(), Mode: e.GetMode(), Size: int64(e.GetSize())})
		}
	}
	return entries, nil
}

func (g *gitHub) Read(ctx context.Context, blob string) ([]byte, error) {
	content, _, err := g.api.Git.GetBlobRaw(ctx, g.owner, g.name, blob)
	return content, forge.Explain(err)
}

func (g *gitHub) Push(ctx context.Context, push forge.Push) error {
	commit, err := g.commit(ctx, push)
	switch {
	case err != nil:
	case push.Replaces == "":
		_, _, err = g.api.Git.CreateRef(ctx, g.owner, g.name, github.CreateRef{Ref: "refs/heads/" + push.Branch, SHA: commit.GetSHA()})
	default:
		err = g.move(ctx, push, commit.GetSHA())
	}
	return forge.Explain(err)
}

// updateRefs is GitHub's only way to force a branch on the condition that it has not moved.
const updateRefs = `mutation($repository: ID!, $name: GitRefname!, $before: GitObjectID!, $after: GitObjectID!) {
  updateRefs(input: {repositoryId: $repository, refUpdates: [{name: $name, beforeOid: $before, afterOid: $after, force: true}]}) { clientMutationId }
}`

func (g *gitHub) move(ctx context.Context, push forge.Push, commit string) error {
	repository, _, err := g.api.Repositories.Get(ctx, g.owner, g.name)
	if err != nil {
		return err
	}
	request, err := g.api.NewRequest(ctx, http.MethodPost, g.graphQL, struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables"`
	}{updateRefs, map[string]string{"repository": repository.GetNodeID(), "name": "refs/heads/" + push.Branch, "before": push.Replaces, "after": commit}})
	if err != nil {
		return err
	}
	var answer struct {
		Data   struct{ UpdateRefs *struct{} }
		Errors json.RawMessage
	}
	if _, err := g.api.Do(request, &answer); err != nil || answer.Data.UpdateRefs != nil {
		return err
	}
	return refusedMove(ctx, g, push, forge.Excerpt(request, bytes.NewReader(answer.Errors)))
}

func (g *gitHub) commit(ctx context.Context, push forge.Push) (*github.Commit, error) {
	base, _, err := g.api.Git.GetCommit(ctx, g.owner, g.name, push.BaseCommit)
	if err != nil {
		return nil, err
	}
	// A tree with no base would delete every other file.
	if base.GetTree().GetSHA() == "" {
		return nil, errNoContent
	}
	var entries []*github.TreeEntry
	for _, f := range push.Files {
		entry := &github.TreeEntry{Path: &f.Path, Mode: new(cmp.Or(f.Mode, forge.ModeFile)), Type: new("blob"), Content: new(string(f.Content))}
		// Inline content is a JSON string, which holds only UTF-8.
		if !utf8.Valid(f.Content) {
			blob, _, err := g.api.Git.CreateBlob(ctx, g.owner, g.name, github.Blob{Content: new(base64.StdEncoding.EncodeToString(f.Content)), Encoding: new("base64")})
			if err != nil {
				return nil, err
			}
			entry.Content, entry.SHA = nil, new(blob.GetSHA())
		}
		entries = append(entries, entry)
	}
	tree, _, err := g.api.Git.CreateTree(ctx, g.owner, g.name, base.GetTree().GetSHA(), entries)
	if err != nil {
		return nil, err
	}
	commit, _, err := g.api.Git.CreateCommit(ctx, g.owner, g.name,
		github.Commit{Message: &push.Message, Tree: tree, Parents: []*github.Commit{{SHA: &push.BaseCommit}}}, nil)
	return commit, err
}

func (g *gitHub) Requests(ctx context.Context, branch, base string) ([]forge.Request, error) {
	pulls, _, err := g.api.PullRequests.List(ctx, g.owner, g.name, &github.PullRequestListOptions{
		State: "all", Head: g.owner + ":" + branch, Base: base, Sort: "created", Direction: "desc", ListOptions: github.ListOptions{PerPage: pageSize},
	})
	var requests []forge.Request
	for _, pull := range pulls {
		// GitHub ignores a filter whose owner it does not know.
		if pull.GetHead().GetRef() == branch && pull.GetHead().GetRepo().GetID() == pull.GetBase().GetRepo().GetID() {
			requests = append(requests, gitHubRequest(pull))
		}
	}
	return requests, forge.Explain(err)
}

func gitHubRequest(pull *github.PullRequest) forge.Request {
	request := forge.Request{
		Text: forge.Text{Title: pull.GetTitle(), Body: pull.GetBody()}, Number: int64(pull.GetNumber()), URL: pull.GetHTMLURL(),
		State: stateOf(pull.GetState() == "open", !pull.GetMergedAt().IsZero()), Head: pull.GetHead().GetSHA(),
	}
	for _, label := range pull.GetLabels() {
		request.Labels = append(request.Labels, label.GetName())
	}
	return request
}

func (g *gitHub) Open(ctx context.Context, branch, base string, text forge.Text) (forge.Request, error) {
	pull, _, err := g.api.PullRequests.Create(ctx, g.owner, g.name, github.CreatePullRequest{Title: &text.Title, Body: &text.Body, Head: branch, Base: base})
	return gitHubRequest(pull), forge.Explain(err)
}

func (g *gitHub) Update(ctx context.Context, number int64, text forge.Text, closeIt bool) error {
	change := &github.PullRequest{Title: &text.Title, Body: &text.Body}
	if closeIt {
		change.State = new("closed")
	}
	_, _, err := g.api.PullRequests.Edit(ctx, g.owner, g.name, int(number), change)
	return forge.Explain(err)
}

func (g *gitHub) Label(ctx context.Context, number int64, labels []string) error {
	_, _, err := g.api.Issues.AddLabelsToIssue(ctx, g.owner, g.name, int(number), labels)
	return forge.Explain(err)
}
