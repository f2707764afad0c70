package agent

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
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

// addShardGauges reports on every shard, so that one with no pod still has a series.
func (p *parts) addShardGauges() error {
	own := p.flags.shard
	var errs []error
	for index := range own.Count {
		errs = append(errs, p.metrics.Registry.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "attune_shard_held", Help: "1 for the shard that this replica leads, and 0 for the others.",
			ConstLabels: prometheus.Labels{"shard": strconv.Itoa(index)},
		}, func() float64 {
			if index == own.Index && p.leads() {
				return 1
			}
			return 0
		})))
	}
	return errors.Join(errs...)
}

func (p *parts) leads() bool {
	select {
	case <-p.manager.Elected():
		return true
	default:
		return false
	}
}
