package agentinfo

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
)

// LabelShards is on each of an agent's Leases, and holds its count of shards.
const LabelShards = "attune.io/shards"

// Shard is one agent's share of the namespaces. The zero value is all of them.
type Shard struct {
	// Index counts from 0.
	Index int `json:"index"`
	Count int `json:"count"`
}

// ShardOf returns the shard, of so many, that drives a namespace. Agents of two
// versions run side by side during an upgrade, so the rule must never change.
func ShardOf(namespace string, count int) Shard {
	if count <= 1 {
		return Shard{}
	}
	sum := sha256.Sum256([]byte(namespace))
	return Shard{Index: int(int64(binary.BigEndian.Uint32(sum[:])) % int64(count)), Count: count}
}

// Whole reports whether there is no other shard.
func (s Shard) Whole() bool { return s.Count <= 1 }

// Drives reports whether a namespace falls to this shard.
func (s Shard) Drives(namespace string) bool { return ShardOf(namespace, s.Count).Index == s.Index }

// Named returns the shard's own variant of a Lease's name.
func (s Shard) Named(base string) string {
	if s.Whole() {
		return base
	}
	return fmt.Sprintf("%s-%d-of-%d", base, s.Index, s.Count)
}

// Label is the value of LabelShards.
func (s Shard) Label() string { return strconv.Itoa(max(s.Count, 1)) }

// String is empty when there is no other shard.
func (s Shard) String() string {
	if s.Whole() {
		return ""
	}
	return fmt.Sprintf("shard %d of %d", s.Index, s.Count)
}
