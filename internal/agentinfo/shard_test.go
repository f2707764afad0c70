package agentinfo_test

import (
	"fmt"
	"testing"

	"attune.io/attune/internal/agentinfo"
)

func TestEachNamespaceFallsToOneShardAndTheSharesAreEven(t *testing.T) {
	const namespaces = 3000
	for count := 1; count <= 8; count++ {
		shares := make([]int, count)
		for n := range namespaces {
			drivers := 0
			for index := range count {
				if (agentinfo.Shard{Index: index, Count: count}).Drives(fmt.Sprint("team-", n)) {
					drivers++
					shares[index]++
				}
			}
			if drivers != 1 {
				t.Fatalf("team-%d falls to %d of %d shards", n, drivers, count)
			}
		}
		for _, share := range shares {
			if even := namespaces / count; share < even*8/10 || share > even*12/10 {
				t.Errorf("%d shards get %v", count, shares)
			}
		}
	}
}

// The indexes are those of the shell command in docs/sharding.md.
func TestNamespacesKeepTheirShardFromVersionToVersion(t *testing.T) {
	for namespace, want := range map[string]int{"shop": 0, "billing": 5, "default": 3, "kube-system": 0} {
		if got := agentinfo.ShardOf(namespace, 7).Index; got != want {
			t.Errorf("%s falls to shard %d of 7, want %d", namespace, got, want)
		}
	}
}
