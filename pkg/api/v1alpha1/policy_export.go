package v1alpha1

// Export publishes recommendations outside the policy's status.
type Export struct {
	// Writes a ConfigMap named <policy>-<workload>-recommendations for each
	// workload. Default: false.
	// +optional
	ConfigMap *bool `json:"configMap,omitempty"`
	// Opens a pull request that changes the workloads' files.
	// +optional
	PullRequest *PullRequest `json:"pullRequest,omitempty"`
	// Where containers that a Helm chart renders get their resources. Pull
	// requests and `kubectl attune diff --write` both use it.
	// +kubebuilder:validation:MaxItems=200
	// +listType=atomic
	// +optional
	HelmValues []HelmValues `json:"helmValues,omitempty"`
}

// HelmValues maps a container to its resources block in a chart's values. Set
// either file or release.
type HelmValues struct {
	// The workload, as name or kind/name.
	// +kubebuilder:validation:MaxLength=300
	Workload string `json:"workload"`
	// The container's name.
	// +kubebuilder:validation:MaxLength=63
	Container string `json:"container"`
	// A values file, from the root of the repository.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	File string `json:"file,omitempty"`
	// A Flux HelmRelease or Argo CD Application, as name or kind/name.
	// +kubebuilder:validation:MaxLength=300
	// +optional
	Release string `json:"release,omitempty"`
	// The block that holds requests and limits, such as worker.resources.
	// +kubebuilder:validation:MaxLength=512
	Path string `json:"path"`
}

// PullRequest describes the repository that holds the workloads' files. The
// token is not inherited past the object that sets apiUrl or provider. With an
// AttuneDefaults' token, its repository, baseBranch and path cannot be left.
type PullRequest struct {
	// Turns it on. Default: false.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
	// The kind of forge. Default: github.
	// +optional
	Provider Provider `json:"provider,omitempty"`
	// The repository, as owner/name.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Repository string `json:"repository,omitempty"`
	// A Secret in the policy's namespace that holds a token which may push
	// branches and open pull requests.
	// +optional
	TokenSecretRef *KeyRef `json:"tokenSecretRef,omitempty"`
	// The https URL of a self-hosted forge's API. Required for gitea.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="!self.matches('^[^?#]*//[^/?#]*@') || (oldSelf.hasValue() && oldSelf.value() == self)",optionalOldSelf=true,message="apiUrl holds a credential, which anyone who may read this object would see; put the token in a Secret, and name that in tokenSecretRef"
	// +optional
	APIURL string `json:"apiUrl,omitempty"`
	// Lets apiUrl be a private address. Loopback, link-local and metadata
	// addresses stay refused. Default: false.
	// +optional
	AllowPrivateEndpoints *bool `json:"allowPrivateEndpoints,omitempty"`
	// The branch to merge into. Default: main.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	BaseBranch string `json:"baseBranch,omitempty"`
	// The file or directory that holds the workloads. Default: the whole
	// repository.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Path string `json:"path,omitempty"`
	// The wait between pull requests. At least 1m. Default: 24h.
	// +optional
	Cooldown Duration `json:"cooldown,omitempty"`
	// The smallest difference from the template, in percent, that is worth a
	// pull request. 0 to 100. Default: 10.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	MinChangePercent *int32 `json:"minChangePercent,omitempty"`
	// Reports what would change, and calls no forge. Default: false.
	// +optional
	DryRun *bool `json:"dryRun,omitempty"`
	// Labels for the pull request.
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:items:MaxLength=255
	// +listType=atomic
	// +optional
	Labels []string `json:"labels,omitempty"`
}

// Provider is a kind of forge.
//
// +kubebuilder:validation:Enum=github;gitlab;gitea
type Provider string

// The forges.
const (
	ProviderGitHub Provider = "github"
	ProviderGitLab Provider = "gitlab"
	ProviderGitea  Provider = "gitea"
)
