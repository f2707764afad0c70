package forge

import (
	"crypto/sha1" //nolint:gosec // Git's object names, not a defence
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
)

// HashLike returns the hash of a repository that has an object of this name.
func HashLike(object string) hash.Hash {
	if len(object) == 2*sha256.Size {
		return sha256.New()
	}
	return sha1.New() //nolint:gosec // as above
}

// BlobID is Git's name for some content, in a repository whose other object
// names are like the given one.
func BlobID(content []byte, like string) string {
	sum := HashLike(like)
	fmt.Fprintf(sum, "blob %d\x00%s", len(content), content)
	return hex.EncodeToString(sum.Sum(nil))
}
