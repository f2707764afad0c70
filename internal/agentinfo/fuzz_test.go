package agentinfo_test

import (
	"testing"
	"time"

	"attune.io/attune/internal/agentinfo"
)

func FuzzLease(f *testing.F) {
	f.Add(`{"version":"v0.1.0","algorithm":1,"pod":"attune-0","shard":{"index":1,"count":3},"flags":{"prometheusTimeout":"5m"}}`)
	f.Add(`{"watchNamespaces":["shop"],"upkeep":[{"duty":"FleetReport","state":"Failing"}]}`)
	f.Add(`{"shard":{"index":-1,"count":4294967296}}`)
	f.Fuzz(func(t *testing.T, text string) {
		lease := (&agentinfo.Agent{Heartbeat: time.Unix(1e9, 0)}).AsLease()
		lease.Annotations[agentinfo.Annotation] = text
		read, ok := agentinfo.Read(lease)
		if !ok {
			return
		}
		if shard := agentinfo.ShardOf("shop", read.Shard.Count); !shard.Drives("shop") || shard.Index < 0 || shard.Index >= max(1, read.Shard.Count) {
			t.Fatalf("the namespace falls to %+v", shard)
		}
		written := read.AsLease()
		again, ok := agentinfo.Read(written)
		if !ok || again.Drives("shop") != read.Drives("shop") || again.AsLease().Annotations[agentinfo.Annotation] != written.Annotations[agentinfo.Annotation] {
			t.Fatalf("%+v is read back as %+v", read, again)
		}
	})
}
