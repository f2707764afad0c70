package plan

// Action is something that gates guard. Actions are bits, so that a row of the
// gate table can name several.
type Action uint64

// The actions.
const (
	// Open starts a change. A pod's gates say whether it could take part, in its turn.
	Open Action = 1 << iota
	// OpenForNewPods starts a change that reaches pods at their creation.
	OpenForNewPods
	// Recommend names the next size where the policy does not act on it.
	Recommend
	// Resize gives a pod the open change's size, and CatchUp the accepted one.
	Resize
	CatchUp
	// Resend repeats either of them for a pod that has had its turn.
	Resend
	// Revert takes back a harmful or impossible size, or ends a boost. Nothing holds it.
	Revert
	// Repair is an optional part of a revert, which is left out if the API server would refuse it.
	Repair
	// Undo gives a pod the size that a person asked for.
	Undo
	// BackUp raises a request that usage has outgrown, towards its original.
	BackUp
	// GiveBack returns a pod that nothing watches to its original size.
	GiveBack
	// Bump raises a pod's memory after an OOM kill.
	Bump
	// Boost raises a starting pod's CPU, and EndBoost is the resize that would end it.
	Boost
	EndBoost
	// Evict replaces a pod that cannot be resized.
	Evict
	// EvictHarmed replaces a harmed pod that cannot get its size back in place.
	EvictHarmed
	// Surge starts the replacement of such a pod beside it, where it may not be evicted.
	Surge
	// EvictUndo replaces a pod that an undo cannot take back in place.
	EvictUndo
	// Persist writes the pod template, and PersistUndo does so for an undo.
	Persist
	PersistUndo
	// Admit gives a new pod the size of a change, AdmitUnproven one that no change has
	// carried, and AdmitFloor only its OOM floor.
	Admit
	AdmitUnproven
	AdmitFloor
	// AdmitUndo gives a new pod the size that an undo holds.
	AdmitUndo
	// AdmitCut asks, on top of those, whether a new pod may have a cut that no pod has proved.
	AdmitCut
	// RetuneHPA sets a target again that another writer has put back.
	RetuneHPA
	// FollowHPA and FollowTemplate ask what keeps those from following the pods' size.
	FollowHPA
	FollowTemplate
	// FollowRollout asks what keeps the workload from making new pods.
	FollowRollout
	// FollowPolicy asks why no policy has the workload.
	FollowPolicy
	// FollowRaises asks which manual raises are held.
	FollowRaises
	// Advise puts a size where nobody observes or reverts it: a report, a file, a pull request or a ConfigMap.
	Advise
)

// Groups of actions.
const (
	Opens   = Open | OpenForNewPods
	Resizes = Resize | CatchUp | Resend
	// Evicts end in a new pod.
	Evicts   = Evict | EvictHarmed | Surge | EvictUndo
	Persists = Persist | PersistUndo
	// Templates actions give a size to every replica, by a rollout.
	Templates = Persists | Advise
	Admits    = Admit | AdmitUnproven | AdmitFloor | AdmitUndo
	// Undoes are what a person has asked for.
	Undoes = Undo | EvictUndo | PersistUndo | AdmitUndo
	// InPlace actions go through a pod's resize subresource.
	InPlace = Open | Resizes | Revert | Repair | Undo | BackUp | GiveBack | Bump | Boost | EndBoost
)

// Is reports whether the action is one of some.
func (a Action) Is(some Action) bool { return a&some != 0 }
