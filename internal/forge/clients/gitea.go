package clients

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"code.gitea.io/sdk/gitea"

	"attune.io/attune/internal/forge"
)

const (
	// giteaPage is the most that Gitea lists by default.
	giteaPage = 50
	// Gitea cannot filter requests by branch, so only so many pages are searched.
	giteaOpenPages, giteaClosedPages = 100, 10
	giteaLabelColour                 = "#2f81f7"
)

type giteaRepository struct {
	client      *gitea.Client
	owner, name string
	options     Options
}

func newGitea(o Options, owner, name string) (forge.Forge, error) {
	// The SDK adds the API's prefix itself. An empty version spares a call to ask for it.
	client, err := gitea.NewClient(giteaRoot(o),
		gitea.SetHTTPClient(o.HTTP), gitea.SetToken(o.Token), gitea.SetUserAgent(userAgent), gitea.SetGiteaVersion(""))
	return &giteaRepository{client: client, owner: owner, name: name, options: o}, forge.Explain(err)
}

func giteaRoot(o Options) string { return strings.TrimSuffix(o.Endpoint.URL.String(), "/api/v1") }

func (g *giteaRepository) api(ctx context.Context) *gitea.Client {
	g.client.SetContext(ctx)
	return g.client
}

func (g *giteaRepository) Head(ctx context.Context, branch string) (forge.Commit, error) {
	b, _, err := g.api(ctx).GetRepoBranch(g.owner, g.name, branch)
	if err == nil && b.Commit == nil {
		err = errNoContent
	}
	if err != nil {
		return forge.Commit{}, forge.Explain(err)
	}
	commit, _, err := g.api(ctx).GetSingleCommit(g.owner, g.name, b.Commit.ID)
	if err != nil {
		return forge.Commit{}, forge.Explain(err)
	}
	head := forge.Commit{ID: b.Commit.ID, Message: b.Commit.Message}
	for _, parent := range commit.Parents {
		head.Parents = append(head.Parents, parent.SHA)
	}
	return head, nil
}

func (g *giteaRepository) Ahead(ctx context.Context, base, head string) (int, error) {
	comparison, _, err := g.api(ctx).CompareCommits(g.owner, g.name, base, head)
	if err != nil {
		return 0, forge.Explain(err)
	}
	return comparison.TotalCommits, nil
}

func (g *giteaRepository) Files(ctx context.Context, commit string) ([]forge.Entry, error) {
	var entries []forge.Entry
	for page, seen := 1, 0; seen < maxEntries; page++ {
		tree, _, err := g.api(ctx).GetTrees(g.owner, g.name, gitea.ListTreeOptions{Ref: commit, Recursive: true, ListOptions: gitea.ListOptions{Page: page}})
		if err != nil {
			return nil, forge.Explain(err)
		}
		for _, e := range tree.Entries {
			if e.Type != "tree" && e.Path != "" {
				entries = append(entries, forge.Entry{Path: e.Path, Blob: e.SHA, Mode: e.Mode, Size: e.Size})
			}
		}
		if seen += len(tree.Entries); seen >= tree.TotalCount || len(tree.Entries) == 0 {
			return entries, nil
		}
	}
	return nil, tooManyFiles()
}

func (g *giteaRepository) Read(ctx context.Context, blob string) ([]byte, error) {
	b, _, err := g.api(ctx).GetBlob(g.owner, g.name, blob)
	if err != nil {
		return nil, forge.Explain(err)
	}
	content, err := base64.StdEncoding.DecodeString(b.Content)
	if err == nil && int64(len(content)) != b.Size {
		err = errNoContent
	}
	return content, forge.Explain(err)
}

func (g *giteaRepository) Requests(ctx context.Context, branch, base string) ([]forge.Request, error) {
	open, err := g.search(ctx, branch, base, gitea.StateOpen, giteaOpenPages)
	if err != nil {
		return nil, err
	}
	closed, err := g.search(ctx, branch, base, gitea.StateClosed, giteaClosedPages)
	// One that closed between the two searches is in both, and the later state counts.
	requests := slices.Concat(closed, open)
	slices.SortStableFunc(requests, func(a, b forge.Request) int { return cmp.Compare(b.Number, a.Number) })
	return slices.CompactFunc(requests, func(a, b forge.Request) bool { return a.Number == b.Number }), err
}

func (g *giteaRepository) search(ctx context.Context, branch, base string, state gitea.StateType, pages int) ([]forge.Request, error) {
	var requests []forge.Request
	for page := 1; page <= pages; page++ {
		pulls, response, err := g.api(ctx).ListRepoPullRequests(g.owner, g.name, gitea.ListPullRequestsOptions{
			State: state, Sort: "recentupdate", ListOptions: gitea.ListOptions{Page: page, PageSize: giteaPage},
		})
		if err != nil {
			return nil, forge.Explain(err)
		}
		for _, pull := range pulls {
			// Ref changes when the branch is deleted; Name does not.
			if pull != nil && pull.Head != nil && pull.Base != nil && pull.Head.Name == branch && pull.Base.Name == base && pull.Head.RepoID == pull.Base.RepoID {
				requests = append(requests, giteaRequest(pull))
			}
		}
		if response.NextPage == 0 {
			break
		}
	}
	return requests, nil
}

func giteaRequest(pull *gitea.PullRequest) forge.Request {
	request := forge.Request{
		Text: forge.Text{Title: pull.Title, Body: pull.Body}, Number: pull.Index, URL: pull.HTMLURL,
		State: stateOf(pull.State == gitea.StateOpen, pull.HasMerged),
	}
	if pull.Head != nil {
		request.Head = pull.Head.Sha
	}
	for _, label := range pull.Labels {
		request.Labels = append(request.Labels, label.Name)
	}
	return request
}

func (g *giteaRepository) Open(ctx context.Context, branch, base string, text forge.Text) (forge.Request, error) {
	pull, _, err := g.api(ctx).CreatePullRequest(g.owner, g.name, gitea.CreatePullRequestOption{Head: branch, Base: base, Title: text.Title, Body: text.Body})
	if err != nil {
		return forge.Request{}, forge.Explain(err)
	}
	return giteaRequest(pull), nil
}

func (g *giteaRepository) Update(ctx context.Context, number int64, text forge.Text, closeIt bool) error {
	change := gitea.EditPullRequestOption{Title: text.Title, Body: &text.Body}
	if closeIt {
		change.State = new(gitea.StateClosed)
	}
	_, _, err := g.api(ctx).EditPullRequest(g.owner, g.name, number, change)
	return forge.Explain(err)
}

func (g *giteaRepository) Label(ctx context.Context, number int64, labels []string) error {
	known := map[string]int64{}
	for page := 1; page > 0 && page <= giteaClosedPages; {
		listed, response, err := g.api(ctx).ListRepoLabels(g.owner, g.name, gitea.ListLabelsOptions{ListOptions: gitea.ListOptions{Page: page, PageSize: giteaPage}})
		if err != nil {
			return forge.Explain(err)
		}
		for _, label := range listed {
			known[label.Name] = label.ID
		}
		page = response.NextPage
	}
	var ids []int64
	for _, name := range labels {
		if _, ok := known[name]; !ok {
			label, _, err := g.api(ctx).CreateLabel(g.owner, g.name, gitea.CreateLabelOption{Name: name, Color: giteaLabelColour})
			if err != nil {
				return forge.Explain(err)
			}
			known[name] = label.ID
		}
		ids = append(ids, known[name])
	}
	_, _, err := g.api(ctx).AddIssueLabels(g.owner, g.name, number, gitea.IssueLabelsOption{Labels: ids})
	return forge.Explain(err)
}
