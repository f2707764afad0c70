package decide

import (
	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/decide/apply"
	"attune.io/attune/internal/decide/hpa"
	"attune.io/attune/internal/decide/original"
	"attune.io/attune/internal/decide/template"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/snapshot"
)

// noticing steps bring the state up to date with what people have done since the last pass.
var noticing = []step{template.NoticeEdits, original.Keep, apply.NoticeRaises, hpa.Read}

// Advise judges a record's suggestion again, for the cluster as it is now and for one
// edit. The snapshot must have a workload. Like Admit, it does not read Measured.
func Advise(given *snapshot.Snapshot, options advice.Options) *advice.Advice {
	s := goal.NewScope(given)
	for _, step := range noticing {
		step(s)
	}
	return advice.Of(s, advice.Stored(given.Record.Status.Containers, s.State.Template), options)
}
