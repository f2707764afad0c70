package programs

import (
	"fmt"
	"os"
)

// PrometheusMajor returns the major version of Prometheus, which $ATTUNE_PROMETHEUS
// chooses. With an error it returns the default.
func PrometheusMajor() (int, error) {
	switch chosen := os.Getenv("ATTUNE_PROMETHEUS"); chosen {
	case "", "2":
		return 2, nil
	case "3":
		return 3, nil
	default:
		return 2, fmt.Errorf("the sandbox has no Prometheus %q; set PROMETHEUS to 2 or 3", chosen)
	}
}

func chosenPrometheus() recipe {
	if major, _ := PrometheusMajor(); major == 2 { // Path reports the error.
		return prometheus2(Prometheus)
	}
	return recipe{
		versionArgs: []string{"--version"},
		oldest:      version{3, 0},
		// Release 3.N is the module's v0.3N. Service discovery is most of its code, and tests need none.
		goInstall: []string{
			"-tags", "remove_all_sd", "-ldflags", "-s -w -X github.com/prometheus/common/version.Version=3.16.0",
			"github.com/prometheus/prometheus/cmd/prometheus@v0.316.0",
		},
		release: prometheusRelease(Prometheus, "3.16.0"),
	}
}

// prometheus2 stops before 2.54, which refuses the samples that sandbox tests date ahead.
func prometheus2(name Program) recipe {
	return recipe{
		versionArgs: []string{"--version"}, oldest: version{2, 42}, before: version{2, 54},
		debian: "prometheus", release: prometheusRelease(name, "2.42.0"),
	}
}

func prometheusRelease(name Program, number string) func(platform) release {
	return func(p platform) release {
		archive := fmt.Sprintf("prometheus-%s.%s-%s.tar.gz", number, p.os, p.arch)
		return gitHub("prometheus/prometheus", "v"+number, archive, "sha256sums.txt", string(name))
	}
}
