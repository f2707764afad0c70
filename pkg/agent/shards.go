package agent

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"attune.io/attune/internal/agentinfo"
)

// maxShards is a limit because each shard watches the whole cluster.
const maxShards = 64

type shardFlags struct{ agentinfo.Shard }

func (f *shardFlags) add(set *pflag.FlagSet) {
	set.IntVar(&f.Count, "shards", f.Count, "how many agents share the namespaces")
	set.IntVar(&f.Index, "shard", f.Index, "which of them this is, from 0")
}

func (f *shardFlags) check(leaderElect bool) error {
	switch {
	case f.Count < 1 || f.Count > maxShards:
		return fmt.Errorf("--shards must be from 1 to %d, as in --shards=3", maxShards)
	case f.Index < 0 || f.Index >= f.Count:
		return fmt.Errorf("--shard must be from 0 to %d, since --shards is %d", f.Count-1, f.Count)
	case !f.Whole() && !leaderElect:
		return errors.New("--shards needs --leader-elect, or two agents could drive one workload when the count changes")
	}
	return nil
}

func (p *parts) leads() bool {
	select {
	case <-p.manager.Elected():
		return true
	default:
		return false
	}
}
