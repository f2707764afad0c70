package engines

import "time"

var ErrTooLarge, ErrTooSlow = errTooLarge, errTooSlow

func (r *Runner) LimitCalls(d time.Duration) (restore func()) {
	r.callTime = d
	return func() { r.callTime = maxCallTime }
}
