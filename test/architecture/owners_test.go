package architecture_test

// owners names, for each field of a record's State, the packages under internal
// that may write it. Tests may write anything.
var owners = map[string][]string{
	"LastID":             {"change"},
	"Open":               {"change"},
	"Accepted":           {"change"},
	"Revert":             {"change"},
	"LastChangeAt":       {"change"},
	"ConsecutiveReverts": {"change"},
	"Outcomes":           {"change"},
	"Rejections":         {"change"},
	"FieldConflicts":     {"change"},
	"Template":           {"decide/template"},
	"Raises":             {"decide/template"},
	"ManualRaises":       {"decide/template"},
	"IdleSince":          {"decide/pools"},
	"PodsSince":          {"decide/pools"},
	"Proposed":           {"decide/sizing", "decide/orphan"},
	"Seen":               {"decide/sizing"},
	"OOMBumps":           {"decide/oom"},
	"HPATargets":         {"decide/hpa"},
	"Original":           {"decide/original"},
	"WatchedSince":       {"decide/original"},
	"Kills":              {"decide/original"},
	"HarmedSizes":        {"change"},
	"BackUps":            {"decide/apply"},
	"RisenFrom":          {"decide/sizing"},
	"Pinning":            {"decide/creation"},
	"SizedPods":          {"decide/operator"},
	"BlindSince":         {"decide/unwatched"},
	"Orphan":             {"decide/orphan"},
	// A pool's record starts as a copy of the main one, without these.
	"TemplateWrite": {"decide/template", "change"},
	"Replacement":   {"decide/surge", "change"},
	"Partitions":    {"decide/pools", "change"},
	// The change notes the harm that the brake counts.
	"Brake": {"decide/brake", "change"},
	// A resume lets evictions start again.
	"Eviction":    {"decide/apply", "decide/steer"},
	"Paused":      {"decide/steer"},
	"Undo":        {"decide/steer"},
	"Resumed":     {"decide/steer"},
	"LastRequest": {"decide/steer"},
}
