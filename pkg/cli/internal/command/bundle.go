package command

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiversion "k8s.io/apimachinery/pkg/version"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/session"
)

// bundleReaders are the reports that need nothing but what a bundle holds.
// Doctor also replays its probes, and so has a flag of its own.
var bundleReaders = []string{"explain", "recommendations", "history", "diff", "savings", "status"}

// addFromFlags gives --from to the commands that can read a bundle.
func addFromFlags(root *cobra.Command, s *session.Session) {
	for _, cmd := range root.Commands() {
		if !slices.Contains(bundleReaders, cmd.Name()) {
			continue
		}
		cmd.Flags().Func("from", cmdline.FromUsage, func(path string) error {
			s.Source = bundleSource(s, path)
			return nil
		})
		for _, needsCluster := range []string{"contexts", "all-contexts", "live", "watch"} {
			if cmd.Flags().Lookup(needsCluster) != nil {
				cmdline.RefuseTogether(cmd, "from", needsCluster, "a bundle holds one cluster at one moment, and no samples")
			}
		}
	}
}

func bundleSource(s *session.Session, path string) func(context.Context, string) (*session.Cluster, error) {
	read := sync.OnceValues(func() (*bundle.Bundle, error) {
		file, err := s.OpenBundle(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return bundle.Read(file)
	})
	return func(context.Context, string) (*session.Cluster, error) {
		b, err := read()
		if err != nil {
			return nil, err
		}
		return &session.Cluster{
			Namespace: cmp.Or(b.Namespace, metav1.NamespaceDefault),
			Reader:    b.Reader(),
			Now:       func() time.Time { return b.CreatedAt },
			Resizing:  func(context.Context) (workload.Cluster, error) { return b.Cluster, nil },
			Version:   func(context.Context) (*apiversion.Info, error) { return &b.Kubernetes, nil },
		}, b.Covers(*s.Flags.Namespace)
	}
}
