package export

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/forge"
	"attune.io/attune/internal/yamltext"
)

// Blobs and commits never change, so each is fetched once. That keeps a quiet
// repository at a few calls a visit, and lets a read that met a rate limit resume.

const (
	maxCachedBytes   = 48 << 20
	maxCachedEntries = 20_000
)

// blobKey has the policy in it, so that no tenant is served another's file.
type blobKey struct {
	policy types.UID
	blob   string
}

// blobCache is emptied when it is full.
type blobCache struct {
	mu    sync.Mutex
	blobs map[blobKey][]byte
	bytes int
}

func (c *blobCache) get(key blobKey) (content []byte, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	content, found = c.blobs[key]
	return content, found
}

func (c *blobCache) put(key blobKey, content []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += cap(content); c.blobs == nil || c.bytes > maxCachedBytes {
		c.blobs, c.bytes = map[blobKey][]byte{}, cap(content)
	}
	c.blobs[key] = content
}

// commitListing is the files of the base as it was last seen.
type commitListing struct {
	commit  string
	entries []forge.Entry
}

func (v *visit) files(ctx context.Context, commit string) ([]forge.Entry, error) {
	if v.listing.commit == commit {
		return v.listing.entries, nil
	}
	entries, err := v.forge.Files(ctx, commit)
	if err == nil && commit == v.base.ID && len(entries) <= maxCachedEntries {
		*v.listing = commitListing{commit, entries}
	}
	return entries, err
}

func (v *visit) baseTree(ctx context.Context) (*forge.Tree, error) {
	entries, err := v.files(ctx, v.base.ID)
	return forge.NewTree(entries, func(entry forge.Entry) ([]byte, error) {
		key := blobKey{v.policy.UID, entry.Blob}
		content, found := v.blobs.get(key)
		if found {
			return content, nil
		}
		content, err := v.forge.Read(ctx, entry.Blob)
		// GitLab lists no sizes, so a huge file shows only here.
		if forge.IsTooLarge(err) {
			return nil, yamltext.ErrTooLarge
		}
		if err == nil {
			v.blobs.put(key, content)
		}
		return content, err
	}), err
}
