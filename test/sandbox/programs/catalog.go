package programs

import (
	"fmt"
	"path"
)

// Program is the name of an executable that this package can provide.
type Program string

// The programs that tests, the demo and the Makefile run.
const (
	APIServer         Program = "kube-apiserver"
	ControllerManager Program = "kube-controller-manager"
	Scheduler         Program = "kube-scheduler"
	Kubectl           Program = "kubectl"
	Etcd              Program = "etcd"
	Prometheus        Program = "prometheus"
	Promtool          Program = "promtool"
	VictoriaMetrics   Program = "victoria-metrics"
	Helm              Program = "helm"
	Gitea             Program = "gitea"
	GolangCILint      Program = "golangci-lint"
	GoReleaser        Program = "goreleaser"
	Actionlint        Program = "actionlint"
)

// recipe says which versions of a program are usable and where to get one.
type recipe struct {
	versionArgs []string
	// oldest is inclusive and before exclusive; a zero before means no upper end.
	oldest, before version
	// mayHideVersion accepts a build that prints no version, as Debian's VictoriaMetrics does.
	mayHideVersion bool
	// conda is a conda-forge match specification, debian a package name.
	conda, debian string
	// goInstall holds the arguments with which go install builds it.
	goInstall []string
	release   func(platform) release
}

// platform is a GOOS and GOARCH pair.
type platform struct{ os, arch string }

// release is a project's own download and the file that lists its SHA-256.
type release struct {
	url, checksums string
	// member is the program's base name within the archive; empty for a bare executable.
	member string
}

func catalog() map[Program]recipe {
	dashed := []string{"--version"}
	return map[Program]recipe{
		APIServer:         controlPlane(APIServer),
		ControllerManager: controlPlane(ControllerManager),
		Scheduler:         controlPlane(Scheduler),
		Kubectl:           kubernetes(Kubectl, defaultKubernetes, "kubernetes-client", "version", "--client"),
		Prometheus:        chosenPrometheus(),
		Promtool:          prometheus2(Promtool),
		Etcd: {
			versionArgs: dashed, oldest: version{3, 4}, conda: "etcd>=3.4.16", debian: "etcd-server", release: etcdRelease,
		},
		VictoriaMetrics: {
			versionArgs: dashed, oldest: version{1, 79}, mayHideVersion: true, debian: "victoria-metrics", release: victoriaMetricsRelease,
		},
		Helm: {
			versionArgs: []string{"version", "--short"}, oldest: version{4, 0}, conda: "kubernetes-helm=4.2.0", release: helmRelease,
		},
		Gitea: {versionArgs: dashed, oldest: version{1, 25}, conda: "gitea=1.25.5", release: giteaRelease},
		// Each minor version finds different things, so only one is usable.
		GolangCILint: {
			versionArgs: dashed, oldest: version{2, 12}, before: version{2, 13}, conda: "golangci-lint=2.12.2", release: golangCILintRelease,
		},
		GoReleaser: {versionArgs: dashed, oldest: version{2, 11}, conda: "goreleaser=2.11.2", release: goReleaserRelease},
		Actionlint: {versionArgs: dashed, oldest: version{1, 7}, conda: "actionlint=1.7.12", release: actionlintRelease},
	}
}

func gitHub(repository, tag, archive, checksums, member string) release {
	base := "https://" + path.Join("github.com", repository, "releases/download", tag) + "/"
	return release{url: base + archive, checksums: base + checksums, member: member}
}

func etcdRelease(p platform) release {
	archive := fmt.Sprintf("etcd-v3.5.21-%s-%s.tar.gz", p.os, p.arch)
	return gitHub("etcd-io/etcd", "v3.5.21", archive, "SHA256SUMS", "etcd")
}

func victoriaMetricsRelease(p platform) release {
	stem := fmt.Sprintf("victoria-metrics-%s-%s-v1.79.5", p.os, p.arch)
	return gitHub("VictoriaMetrics/VictoriaMetrics", "v1.79.5", stem+".tar.gz", stem+"_checksums.txt", "victoria-metrics-prod")
}

func helmRelease(p platform) release {
	url := fmt.Sprintf("https://get.helm.sh/helm-v4.2.0-%s-%s.tar.gz", p.os, p.arch)
	return release{url: url, checksums: url + ".sha256sum", member: "helm"}
}

func giteaRelease(p platform) release {
	url := fmt.Sprintf("https://dl.gitea.com/gitea/1.25.5/gitea-1.25.5-%s-%s", p.os, p.arch)
	return release{url: url, checksums: url + ".sha256"}
}

func golangCILintRelease(p platform) release {
	archive := fmt.Sprintf("golangci-lint-2.12.2-%s-%s.tar.gz", p.os, p.arch)
	return gitHub("golangci/golangci-lint", "v2.12.2", archive, "golangci-lint-2.12.2-checksums.txt", "golangci-lint")
}

func goReleaserRelease(p platform) release {
	system := map[string]string{"linux": "Linux", "darwin": "Darwin"}[p.os]
	arch := p.arch
	if arch == "amd64" {
		arch = "x86_64"
	}
	archive := fmt.Sprintf("goreleaser_%s_%s.tar.gz", system, arch)
	return gitHub("goreleaser/goreleaser", "v2.11.2", archive, "checksums.txt", "goreleaser")
}

func actionlintRelease(p platform) release {
	archive := fmt.Sprintf("actionlint_1.7.12_%s_%s.tar.gz", p.os, p.arch)
	return gitHub("rhysd/actionlint", "v1.7.12", archive, "actionlint_1.7.12_checksums.txt", "actionlint")
}
