package explain

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// FileEdits is the report of `--write DIR -o json`. Paths start at the root of
// the Git repository, or else at DIR.
type FileEdits struct {
	// Written is false after a dry run, or if there was nothing to write.
	Written bool          `json:"written"`
	Files   []string      `json:"files"`
	Changes []FileChange  `json:"changes"`
	Skipped []FileRefusal `json:"skipped"`
	// HPATargets lists the targets that moved with the requests.
	HPATargets []TargetMove `json:"hpaTargets,omitempty"`
	// Held lists what the gates keep out. With Forced, it was written all the same.
	Held   []WorkloadHold `json:"held"`
	Forced bool           `json:"forced,omitempty"`
}

// FileChange is one value that was replaced or added.
type FileChange struct {
	Subject `json:",inline"`

	Container string `json:"container"`
	// Value is "cpu request", "memory limit" and so on.
	Value string `json:"value"`
	// From is as the file spelled it. It is absent for a value that was added.
	From string `json:"from,omitempty"`
	To   string `json:"to"`
	File string `json:"file"`
}

// FileRefusal is a container whose files were left alone.
type FileRefusal struct {
	Subject `json:",inline"`

	Container string `json:"container"`
	// Cause is NotFound, Ambiguous, Templated, Shared, Unreadable or Unsafe.
	Cause   string   `json:"cause"`
	Files   []string `json:"files,omitempty"`
	Message string   `json:"message"`
	Fix     string   `json:"fix"`
}

// Exports is the report of `export`.
type Exports struct {
	ConfigMaps []Export `json:"configMaps"`
}

// Export is one workload's recommendation ConfigMap.
type Export struct {
	Subject `json:",inline"`

	ConfigMap   string      `json:"configMap"`
	LastUpdated metav1.Time `json:"lastUpdated,omitzero"`
	// Stale is set while the workload has no fresh data, and so is not rewritten.
	Stale      bool                `json:"stale,omitempty"`
	Warning    string              `json:"warning,omitempty"`
	Containers []ExportedContainer `json:"containers"`
}

// ExportedContainer is one container's keys in a ConfigMap.
type ExportedContainer struct {
	Name       string           `json:"name"`
	Size       v1alpha1.Size    `json:"size"`
	Confidence v1alpha1.Decimal `json:"confidence,omitempty"`
}
