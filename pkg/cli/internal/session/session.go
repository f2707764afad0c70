// Package session is what one run of the plugin knows of the world: its streams,
// its clock, and the way to a cluster.
package session

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"attune.io/attune/pkg/cli/internal/ui"
)

// Session is shared by all commands. Tests replace its fields.
type Session struct {
	In          io.Reader
	Out, ErrOut io.Writer
	Getenv      func(string) string
	Now         func() time.Time
	// Source opens the named kubeconfig context, or the current one for "". A
	// flag that reads a saved cluster replaces it.
	Source func(ctx context.Context, name string) (*Cluster, error)
	// Flags holds kubectl's connection flags.
	Flags *genericclioptions.ConfigFlags

	ascii bool
}

// New returns a session on the real environment, clock and kubeconfig.
func New(in io.Reader, out, errOut io.Writer) *Session {
	s := &Session{In: in, Out: out, ErrOut: errOut, Getenv: os.Getenv, Now: time.Now}
	s.Flags = genericclioptions.NewConfigFlags(false)
	s.Flags.CacheDir = nil
	s.Source = s.connect
	return s
}

// AddFlags adds the flags that every command takes.
func (s *Session) AddFlags(flags *pflag.FlagSet) {
	s.Flags.AddFlags(flags)
	flags.BoolVar(&s.ascii, "ascii", false, "Draw with ASCII characters only")
}

// Open returns the cluster that the flags choose. It makes no request, so an
// absent cluster or CRD shows in the first read: pass that error to Cluster.Explain.
func (s *Session) Open(ctx context.Context) (*Cluster, error) { return s.OpenContext(ctx, "") }

// OpenContext is Open for a named kubeconfig context.
func (s *Session) OpenContext(ctx context.Context, name string) (*Cluster, error) {
	cluster, err := s.Source(ctx, name)
	if err == nil && *s.Flags.Namespace != "" {
		cluster.Namespace = *s.Flags.Namespace
	}
	return cluster, err
}

// Stdout returns a printer for data.
func (s *Session) Stdout() *ui.Printer { return s.printer(s.Out) }

// Stderr returns a printer for progress, warnings and errors.
func (s *Session) Stderr() *ui.Printer { return s.printer(s.ErrOut) }

// Warn writes one warning to standard error.
func (s *Session) Warn(message string) { s.Stderr().Item(ui.Warn.Of("warning:"), ui.Plain.Of(message)) }

func (s *Session) printer(w io.Writer) *ui.Printer {
	terminal := ui.Detect(w, s.Getenv)
	terminal.ASCII = terminal.ASCII || s.ascii
	return ui.NewPrinter(w, terminal)
}

func OpenBundleFile(s *Session, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(s.In), nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, Problemf("%s is a directory", path).Fixf("Give --from the .tar.gz file, or pack the directory again with `tar czf`.")
	}
	file, err := os.Open(path) //nolint:gosec // the user names it
	if err != nil {
		return nil, Problemf("cannot read the bundle: %w", err).Fixf("To make one:").Run("kubectl attune doctor --bundle FILE.tar.gz")
	}
	return file, nil
}
