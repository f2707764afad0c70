// Package session is what one run of the plugin knows of the world: its streams,
// its clock, and the way to a cluster.
package session

import (
	"cmp"
	"context"
	"io"
	"os"
	"regexp"
	"sync"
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

	// kubectl holds the same flags, as parsed.
	kubectl *pflag.FlagSet
	ascii   bool
	// writing is held while a file on disk is half made.
	writing sync.Mutex
}

// New returns a session on the real environment, clock and kubeconfig.
func New(in io.Reader, out, errOut io.Writer) *Session {
	s := &Session{In: in, Out: out, ErrOut: errOut, Getenv: os.Getenv, Now: time.Now}
	s.Flags = genericclioptions.NewConfigFlags(false)
	s.Flags.CacheDir = nil
	s.kubectl = pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	s.Flags.AddFlags(s.kubectl)
	s.Source = s.connect
	return s
}

// AddFlags adds the flags that every command takes.
func (s *Session) AddFlags(flags *pflag.FlagSet) {
	flags.AddFlagSet(s.kubectl)
	flags.BoolVar(&s.ascii, "ascii", false, "Draw with ASCII characters only")
}

// Connection returns the connection flags that the caller gave, without secrets.
// Each printed command names its own namespace.
func (s *Session) Connection() (flags ui.Connection) {
	s.kubectl.VisitAll(func(flag *pflag.Flag) {
		name, value := "--"+flag.Name, flag.Value.String()
		list, isList := flag.Value.(pflag.SliceValue)
		switch {
		case !flag.Changed || name == "--namespace" || name == "--token" || name == "--password":
		case isList:
			for _, item := range list.GetSlice() {
				flags = append(flags, name, item)
			}
		case flag.NoOptDefVal != "":
			flags = append(flags, name+"="+value)
		case name == "--server" || name == "--proxy-url":
			flags = append(flags, name, userInfo.ReplaceAllString(value, "$1"))
		default:
			flags = append(flags, name, value)
		}
	})
	return flags
}

// userInfo matches an address up to the end of its user and password.
var userInfo = regexp.MustCompile(`^(\w+://)?.*@`)

// Open returns the cluster that the flags choose. It makes no request, so an
// absent cluster or CRD shows in the first read: pass that error to Cluster.Explain.
func (s *Session) Open(ctx context.Context) (*Cluster, error) { return s.OpenContext(ctx, "") }

// OpenContext is Open for a named kubeconfig context.
func (s *Session) OpenContext(ctx context.Context, name string) (*Cluster, error) {
	cluster, err := s.Source(ctx, name)
	if err != nil {
		return nil, err
	}
	cluster.Namespace, cluster.Connection = cmp.Or(*s.Flags.Namespace, cluster.Namespace), s.Connection().In(name)
	return cluster, nil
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
	p := ui.NewPrinter(w, terminal)
	p.Connection = s.Connection()
	return p
}

// OpenFile opens a file, or standard input for "-". name is how a message calls it.
func (s *Session) OpenFile(path string) (file io.ReadCloser, name string, err error) {
	if path == "-" {
		return io.NopCloser(s.In), "standard input", nil
	}
	file, err = os.Open(path) //nolint:gosec // the user names it
	return file, path, err
}

// OpenBundle opens the file of --from.
func (s *Session) OpenBundle(path string) (io.ReadCloser, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, Problemf("%s is a directory", path).Fixf("Give --from the .tar.gz file, or pack the directory again with `tar czf`.")
	}
	file, _, err := s.OpenFile(path)
	if err != nil {
		return nil, Problemf("cannot read the bundle: %w", err).Fixf("To make one:").Run(ui.Attune("doctor", "--bundle", "FILE.tar.gz"))
	}
	return file, nil
}

// Uninterrupted runs a change to files on disk, which a signal must not cut short.
func (s *Session) Uninterrupted(change func() error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return change()
}

// Abandon waits for such a change, and lets no other begin.
func (s *Session) Abandon() { s.writing.Lock() }
