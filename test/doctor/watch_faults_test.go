package doctor_test

import (
	"errors"
	"time"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/prom"
)

const inAuto = "updateStrategy: {type: Auto}"

// lacking is a row for a store that holds all but one of the watch's series.
func lacking(series, loss string, curve func(*prom.Usage) *prom.Curve) fault {
	return fault{
		name: "no " + series, check: "watch-series", status: warn, says: []string{series, loss},
		seed: func(s *scene) {
			s.web(using(editedDay(func(u *prom.Usage) {
				u.Throttled = prom.Flat(0)
				*curve(u) = nil
			})), func(d *sandbox.Deployment) { d.Containers[0].CPULimit = "1" })
			s.policy("web", onWeb, fromShared, inAuto)
		},
		repair: func(s *scene) {
			missing := prom.Usage{From: time.Now().Add(-time.Hour)}
			*curve(&missing) = prom.Flat(0.01)
			addUsage(missing)(s)
		},
	}
}

var watchFaults = []fault{
	lacking("container_pressure_cpu_waiting_seconds_total", "starvation is only inferred", func(u *prom.Usage) *prom.Curve { return &u.Waiting }),
	lacking("container_cpu_cfs_throttled_periods_total", "throttling is not seen", func(u *prom.Usage) *prom.Curve { return &u.Throttled }),
	lacking("container_oom_events_total", "child process is not seen", func(u *prom.Usage) *prom.Curve { return &u.OOMEvents }),
	{
		name: "a paused policy's Prometheus is down", check: "watch", status: fail, says: []string{"starvation", "refused"},
		seed: func(s *scene) {
			s.web(idle)
			s.policy("web", onWeb, fromShared, inAuto)
			s.Eventually("web is watched", func() error {
				var record v1alpha1.AttuneWorkload
				if s.Sandbox.Client.Get(s.t.Context(), s.Key(workload.RecordName(v1alpha1.KindDeployment, "web")), &record) != nil || record.Status.Watch == nil {
					return errors.New("it is not")
				}
				return nil
			})
			address, err := process.ReserveAddress()
			s.must(err)
			s.policy("web", onWeb, from("http://"+address.String()), inAuto, "paused: true")
		},
		repair: func(s *scene) { s.policy("web", onWeb, fromShared, inAuto, "paused: true") },
	},
}
