package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiversion "k8s.io/apimachinery/pkg/version"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/cli/internal/session"
)

const fromUsage = "Read this support bundle `file` in place of a cluster; - is standard input"

// bundleReaders are the reports that need nothing but what a bundle holds.
// Doctor also replays its probes, and so has a flag of its own.
var bundleReaders = []string{"explain", "recommendations", "history", "diff", "savings", "status"}

// addFromFlags gives --from to the commands that can read a bundle.
func addFromFlags(root *cobra.Command, s *session.Session) {
	for _, cmd := range root.Commands() {
		if !slices.Contains(bundleReaders, cmd.Name()) {
			continue
		}
		cmd.Flags().Func("from", fromUsage, func(path string) error {
			s.Source = bundleSource(s, path)
			return nil
		})
		for _, needsCluster := range []string{"contexts", "all-contexts", "live", "watch"} {
			if cmd.Flags().Lookup(needsCluster) != nil {
				refuseTogether(cmd, "from", needsCluster, "a bundle holds one cluster at one moment, and no samples")
			}
		}
	}
}

func bundleSource(s *session.Session, path string) func(context.Context, string) (*session.Cluster, error) {
	read := sync.OnceValues(func() (*bundle.Bundle, error) {
		file, err := openBundleFile(s, path)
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

func openBundleFile(s *session.Session, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(s.In), nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, session.Problemf("%s is a directory", path).Fixf("Give --from the .tar.gz file, or pack the directory again with `tar czf`.")
	}
	file, err := os.Open(path) //nolint:gosec // the user names it
	if err != nil {
		return nil, session.Problemf("cannot read the bundle: %w", err).Fixf("To make one:").Run("kubectl attune doctor --bundle FILE.tar.gz")
	}
	return file, nil
}

// saveBundleFile writes beside the file and renames, so that a failure leaves an
// earlier bundle whole.
func saveBundleFile(path string, content []byte) error {
	if info, err := os.Stat(path); path == "-" || (err == nil && !info.Mode().IsRegular()) {
		return session.Problemf("--bundle needs the name of a file, and %q is not one", path).Fixf("Write it as in `--bundle attune.tar.gz`.")
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".attune-bundle-*")
	if err == nil {
		defer os.Remove(file.Name())
		_, err = file.Write(content)
		if err = errors.Join(err, file.Close()); err == nil {
			err = os.Rename(file.Name(), path)
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return &session.Problem{Cause: fmt.Errorf("cannot write %s: %w", path, err), Fix: "Give --bundle a file in a directory that you may write to."}
	}
	return nil
}
