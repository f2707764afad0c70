package programs

import (
	"fmt"
	"os"
)

// KubernetesRelease is a release of Kubernetes 1.
type KubernetesRelease struct{ Minor, Patch int }

func (r KubernetesRelease) String() string { return fmt.Sprintf("1.%d.%d", r.Minor, r.Patch) }

var defaultKubernetes = KubernetesRelease{34, 3}

// Kubernetes returns the control plane's release, which $ATTUNE_KUBERNETES chooses.
// With an error it returns the default.
func Kubernetes() (KubernetesRelease, error) {
	switch chosen := os.Getenv("ATTUNE_KUBERNETES"); chosen {
	case "", "1.34":
		return defaultKubernetes, nil
	case "1.33":
		return KubernetesRelease{33, 4}, nil
	default:
		return defaultKubernetes, fmt.Errorf("the sandbox has no Kubernetes %q; set KUBERNETES to 1.33 or 1.34", chosen)
	}
}

// controlPlane accepts only the chosen minor version, since tests expect what it does.
func controlPlane(name Program) recipe {
	chosen, _ := Kubernetes() // Path reports the error.
	r := kubernetes(name, chosen, "kubernetes-server", "--version")
	r.before = version{1, chosen.Minor + 1}
	return r
}

func kubernetes(name Program, from KubernetesRelease, conda string, versionArgs ...string) recipe {
	return recipe{
		versionArgs: versionArgs,
		oldest:      version{1, from.Minor},
		conda:       conda + "=" + from.String(),
		release: func(p platform) release {
			url := fmt.Sprintf("https://dl.k8s.io/release/v%s/bin/%s/%s/%s", from, p.os, p.arch, name)
			return release{url: url, checksums: url + ".sha256"}
		},
	}
}
