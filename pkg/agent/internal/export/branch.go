package export

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/forge"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/pkg/api/v1alpha1"
)

// The trailers of Attune's commits. Authorship would not do, as the token may be
// a person's, and an amended commit keeps its author.
const (
	fingerprintTrailer = "Attune-Fingerprint: "
	// contentTrailer holds a digest of the files that the commit changes.
	contentTrailer = "Attune-Content: "
)

// branch also depends on the path, so that clusters can share a repository.
func (v *visit) branch() string {
	return fmt.Sprintf("attune/%s/%.100s-%s", v.policy.Namespace, v1alpha1.RefTo(v.policy.Name).Name, proposal.Digest(8, v.policy.Name, v.pr.BaseBranch, v.pr.Path))
}

// head returns a commit with no ID if the branch does not exist.
func (v *visit) head(ctx context.Context) (forge.Commit, error) {
	head, err := v.forge.Head(ctx, v.branch())
	if forge.IsNotFound(err) {
		return forge.Commit{}, nil
	}
	return head, err
}

func trailer(commit forge.Commit, key string) string {
	for line := range strings.Lines(commit.Message) {
		if value, ok := strings.CutPrefix(line, key); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func contentDigest(blobs map[string]string) string {
	var parts []string
	for _, path := range slices.Sorted(maps.Keys(blobs)) {
		parts = append(parts, path, blobs[path])
	}
	return proposal.Digest(16, parts...)
}

// replaceable reports whether the branch holds nothing of a person's that the
// base lacks. If it does, the visit ends with that as its reason.
func (v *visit) replaceable(ctx context.Context, head forge.Commit) (bool, error) {
	merged := func(r forge.Request) bool { return r.State == forge.Merged && r.Head == head.ID }
	if head.ID == "" || slices.ContainsFunc(v.requests, merged) {
		return true, nil
	}
	ahead, err := v.forge.Ahead(ctx, v.base.ID, head.ID)
	own := ahead == 0
	if err == nil && ahead == 1 && len(head.Parents) == 1 {
		own, err = v.untouched(ctx, head)
	}
	if err == nil && !own {
		v.upToDate = false
		v.end(v1alpha1.GitOpsBranchHasOtherCommits, "branch %s has commits that are not Attune's, so it is left alone; merge it or delete it", v.branch())
	}
	return own && err == nil, err
}

// untouched reports whether a commit changes just what its trailer says.
func (v *visit) untouched(ctx context.Context, commit forge.Commit) (bool, error) {
	before, err := v.files(ctx, commit.Parents[0])
	if err != nil {
		return false, err
	}
	after, err := v.forge.Files(ctx, commit.ID)
	if err != nil {
		return false, err
	}
	old, changed := map[string]forge.Entry{}, map[string]string{}
	for _, entry := range before {
		old[entry.Path], changed[entry.Path] = entry, "deleted"
	}
	for _, entry := range after {
		if changed[entry.Path] = entry.Blob; old[entry.Path] == entry {
			delete(changed, entry.Path)
		}
	}
	return contentDigest(changed) == trailer(commit, contentTrailer), nil
}

func (v *visit) push(ctx context.Context, head forge.Commit, subject string, mark proposal.Mark, files []edit.File) error {
	push := forge.Push{Branch: v.branch(), Replaces: head.ID, BaseBranch: v.pr.BaseBranch, BaseCommit: v.base.ID}
	blobs := map[string]string{}
	for _, f := range files {
		push.Files = append(push.Files, forge.File{Entry: v.tree.Entry(f.Path), Content: f.After})
		blobs[f.Path] = forge.BlobID(f.After, v.base.ID)
	}
	content := contentDigest(blobs)
	if trailer(head, contentTrailer) == content && slices.Equal(head.Parents, []string{v.base.ID}) {
		return nil
	}
	ref := v1alpha1.RefTo(v.policy.Name)
	push.Message = fmt.Sprintf("%s\n\n%s %s recommends these sizes from measured usage.\n\n%s%s\n%s%s\n",
		subject, ref.Kind(), path.Join(ref.Namespace(v.policy.Namespace), ref.Name), fingerprintTrailer, mark.Fingerprint(), contentTrailer, content)
	return v.forge.Push(ctx, push)
}
