package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Reasons of the GitOpsPullRequest condition. It is False with the last four,
// each of which needs a person.
const (
	GitOpsNoDrift               = "NoDrift"
	GitOpsSizesHeld             = "SizesHeld"
	GitOpsWaitingForData        = "WaitingForData"
	GitOpsPullRequestOpen       = "PullRequestOpen"
	GitOpsPullRequestUnchanged  = "PullRequestUnchanged"
	GitOpsPullRequestCooldown   = "PullRequestCooldown"
	GitOpsPullRequestDryRun     = "PullRequestDryRun"
	GitOpsPullRequestFailed     = "PullRequestFailed"
	GitOpsEndpointBlocked       = "GitOpsEndpointBlocked"
	GitOpsFilesNotEditable      = "FilesNotEditable"
	GitOpsBranchHasOtherCommits = "BranchHasOtherCommits"
)

// LabelExport marks a recommendation ConfigMap. Its value is the schema version.
const LabelExport = "attune.io/export"

// Policy annotations that copy status.gitopsPR for people. The agent never reads them back.
const (
	AnnotationGitOpsPRURL         = "attune.io/gitops-pr-url"
	AnnotationGitOpsPRDrift       = "attune.io/gitops-pr-drift"
	AnnotationGitOpsPRLastAttempt = "attune.io/gitops-pr-last-attempt"
)

// GitOpsPRStatus remembers a policy's latest pull request.
type GitOpsPRStatus struct {
	// A digest of the changes that the pull request proposes.
	// +optional
	DriftFingerprint string `json:"driftFingerprint,omitempty"`
	// The pull request's web address.
	// +optional
	URL string `json:"url,omitempty"`
	// When a pull request was last opened or updated. The cooldown starts here.
	// +optional
	LastAttempt *metav1.Time `json:"lastAttempt,omitempty"`
	// The forge's rate limit forbids any call before this time.
	// +optional
	RetryAfter *metav1.Time `json:"retryAfter,omitempty"`
	// Up to 20 containers whose files could not be edited.
	// +listType=atomic
	// +optional
	Skipped []SkippedContainer `json:"skipped,omitempty"`
}

// SkippedContainer is a container that a pull request leaves out.
type SkippedContainer struct {
	Kind      WorkloadKind `json:"kind"`
	Workload  string       `json:"workload"`
	Container string       `json:"container"`
	// The files concerned, the cause and the fix.
	Message string `json:"message"`
}
