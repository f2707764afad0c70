package clients

import (
	"context"
	"encoding/base64"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go"

	"attune.io/attune/internal/forge"
)

type gitLab struct {
	api     *gitlab.Client
	project string
	options Options
}

func newGitLab(o Options) (forge.Forge, error) {
	api, err := gitlab.NewClient(o.Token, gitlab.WithBaseURL(o.Endpoint.URL.String()), gitlab.WithHTTPClient(o.HTTP),
		gitlab.WithoutRetries(), gitlab.WithUserAgent(userAgent))
	return &gitLab{api: api, project: o.Repository, options: o}, forge.Explain(err)
}

func (g *gitLab) Head(ctx context.Context, branch string) (forge.Commit, error) {
	b, _, err := g.api.Branches.GetBranch(g.project, branch, gitlab.WithContext(ctx))
	if err == nil && (b == nil || b.Commit == nil) {
		err = errNoContent
	}
	if err != nil {
		return forge.Commit{}, forge.Explain(err)
	}
	return forge.Commit{ID: b.Commit.ID, Message: b.Commit.Message, Parents: b.Commit.ParentIDs}, nil
}

func (g *gitLab) Ahead(ctx context.Context, base, head string) (int, error) {
	comparison, _, err := g.api.Repositories.Compare(g.project, &gitlab.CompareOptions{From: &base, To: &head}, gitlab.WithContext(ctx))
	if err == nil && comparison == nil {
		err = errNoContent
	}
	if err != nil {
		return 0, forge.Explain(err)
	}
	return len(comparison.Commits), nil
}

func (g *gitLab) Files(ctx context.Context, commit string) ([]forge.Entry, error) {
	options := &gitlab.ListTreeOptions{Ref: &commit, Recursive: new(true), ListOptions: gitlab.ListOptions{Pagination: "keyset", PerPage: pageSize}}
	request := []gitlab.RequestOptionFunc{gitlab.WithContext(ctx)}
	var entries []forge.Entry
	for range maxEntries / pageSize {
		nodes, response, err := g.api.Repositories.ListTree(g.project, options, request...)
		if err != nil {
			return nil, forge.Explain(err)
		}
		for _, n := range nodes {
			if n != nil && n.Type != "tree" {
				entries = append(entries, forge.Entry{Path: n.Path, Blob: n.ID, Mode: n.Mode})
			}
		}
		next, more := gitlab.WithNext(response)
		if !more {
			return entries, nil
		}
		request = append(request[:1], next)
	}
	return nil, tooManyFiles()
}

func (g *gitLab) Read(ctx context.Context, blob string) ([]byte, error) {
	content, _, err := g.api.Repositories.RawBlobContent(g.project, blob, gitlab.WithContext(ctx))
	return content, forge.Explain(err)
}

func (g *gitLab) Push(ctx context.Context, push forge.Push) error {
	if push.Replaces == "" {
		return g.commit(ctx, push.Branch, push)
	}
	if err := g.commit(ctx, spareOf(push), push); err != nil {
		return err
	}
	return swap(ctx, g, g.options, strings.TrimSuffix(g.options.Endpoint.URL.String(), "/api/v4"), push)
}

// commit forces only the spare branch, which a run that was cut short may have left.
func (g *gitLab) commit(ctx context.Context, branch string, push forge.Push) error {
	options := &gitlab.CreateCommitOptions{Branch: &branch, StartSHA: &push.BaseCommit, CommitMessage: &push.Message, Force: new(branch != push.Branch)}
	for _, f := range push.Files {
		action := gitlab.FileUpdate
		if f.Blob == "" {
			action = gitlab.FileCreate
		}
		// As text, GitLab would rewrite the line endings.
		options.Actions = append(options.Actions, &gitlab.CommitActionOptions{
			Action: &action, FilePath: &f.Path, Content: new(base64.StdEncoding.EncodeToString(f.Content)), Encoding: new("base64"),
		})
	}
	_, _, err := g.api.Commits.CreateCommit(g.project, options, gitlab.WithContext(ctx))
	return forge.Explain(err)
}

func (g *gitLab) Requests(ctx context.Context, branch, base string) ([]forge.Request, error) {
	listed, _, err := g.api.MergeRequests.ListProjectMergeRequests(g.project, &gitlab.ListProjectMergeRequestsOptions{
		SourceBranch: &branch, TargetBranch: &base, OrderBy: new("created_at"), Sort: new("desc"), ListOptions: gitlab.ListOptions{PerPage: pageSize},
	}, gitlab.WithContext(ctx))
	var requests []forge.Request
	for _, mr := range listed {
		if mr != nil && mr.SourceProjectID == mr.TargetProjectID {
			requests = append(requests, gitLabRequest(mr))
		}
	}
	return requests, forge.Explain(err)
}

func gitLabRequest(mr *gitlab.BasicMergeRequest) forge.Request {
	return forge.Request{
		Text: forge.Text{Title: mr.Title, Body: mr.Description}, Number: mr.IID, URL: mr.WebURL,
		// A request is locked for the moment of its merge.
		State: stateOf(mr.State == "opened" || mr.State == "locked", mr.State == "merged"), Head: mr.SHA, Labels: mr.Labels,
	}
}

func (g *gitLab) Open(ctx context.Context, branch, base string, text forge.Text) (forge.Request, error) {
	mr, _, err := g.api.MergeRequests.CreateMergeRequest(g.project, &gitlab.CreateMergeRequestOptions{
		Title: &text.Title, Description: &text.Body, SourceBranch: &branch, TargetBranch: &base, RemoveSourceBranch: new(true),
	}, gitlab.WithContext(ctx))
	if err == nil && mr == nil {
		err = errNoContent
	}
	if err != nil {
		return forge.Request{}, forge.Explain(err)
	}
	return gitLabRequest(&mr.BasicMergeRequest), nil
}

func (g *gitLab) Update(ctx context.Context, number int64, text forge.Text, closeIt bool) error {
	change := &gitlab.UpdateMergeRequestOptions{Title: &text.Title, Description: &text.Body}
	if closeIt {
		change.StateEvent = new("close")
	}
	_, _, err := g.api.MergeRequests.UpdateMergeRequest(g.project, number, change, gitlab.WithContext(ctx))
	return forge.Explain(err)
}

func (g *gitLab) Label(ctx context.Context, number int64, labels []string) error {
	change := &gitlab.UpdateMergeRequestOptions{AddLabels: new(gitlab.LabelOptions(labels))}
	_, _, err := g.api.MergeRequests.UpdateMergeRequest(g.project, number, change, gitlab.WithContext(ctx))
	return forge.Explain(err)
}
