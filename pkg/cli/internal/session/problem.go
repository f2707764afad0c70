package session

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
)

// ErrFinding ends a command with exit code 1. The report has said why, so
// nothing more is printed. Every other error gives exit code 2.
var ErrFinding = errors.New("the report holds a finding")

// Problem is why a command could not run, with what to do about it.
type Problem struct {
	Cause error
	Fix   string
	// Command is a line to paste.
	Command string
}

// Problemf describes a cause, as fmt.Errorf does.
func Problemf(format string, args ...any) *Problem {
	return &Problem{Cause: fmt.Errorf(format, args...)}
}

// Fixf says what to do.
func (p *Problem) Fixf(format string, args ...any) *Problem {
	p.Fix = fmt.Sprintf(format, args...)
	return p
}

// Run offers a command.
func (p *Problem) Run(command string) *Problem {
	p.Command = command
	return p
}

func (p *Problem) Error() string { return p.Cause.Error() }
func (p *Problem) Unwrap() error { return p.Cause }

// Explain turns the error of a request into a Problem, where it knows the fix.
func (c *Cluster) Explain(err error) error {
	var (
		problem     *Problem
		missing     *meta.NoKindMatchError
		certificate *tls.CertificateVerificationError
		request     *url.Error
	)
	switch {
	case err == nil || errors.As(err, &problem) || errors.Is(err, context.Canceled):
		return err
	case errors.As(err, &missing) && missing.GroupKind.Group == v1alpha1.GroupVersion.Group:
		return Problemf("Attune is not installed in %s: it has no %s CRD", c.describe(), missing.GroupKind.Kind).
			Fixf("Install the chart, or choose another cluster with --context. `kubectl attune scan` needs nothing installed.")
	case apierrors.IsUnauthorized(err):
		return Problemf("%s did not accept your credentials", c.describe()).Fixf("Log in again, or choose another cluster with --context.")
	case apierrors.IsForbidden(err):
		return Problemf("%w", err).Fixf("Name a namespace where you have access with -n, or ask for that permission. To see what you may do:").
			Run("kubectl auth can-i --list -n " + c.Namespace)
	case errors.As(err, &certificate):
		return Problemf("the certificate of %s is not trusted: %w", c.describe(), certificate.Err).
			Fixf("Fetch the cluster's kubeconfig again, or pass --certificate-authority.")
	case errors.As(err, &request):
		return Problemf("cannot reach %s: %s", c.describe(), networkCause(request)).
			Fixf("Check that the cluster is up and that you are on its network, or choose another with --context.")
	}
	return err
}

func (c *Cluster) describe() string {
	switch {
	case c.Config == nil:
		return "this cluster"
	case c.Context == "":
		return "the cluster at " + c.Config.Host
	}
	return fmt.Sprintf("cluster %q (%s)", c.Context, c.Config.Host)
}

func networkCause(request *url.Error) string {
	var operation *net.OpError
	switch {
	case request.Timeout():
		return "it did not answer in time"
	case errors.As(request, &operation):
		return operation.Err.Error()
	}
	return request.Err.Error()
}

func PrintProblem(p *ui.Printer, err error) {
	const label = "error:"
	p.Item(ui.Bad.Of(label), ui.Plain.Of(strings.TrimSpace(err.Error())))
	var problem *Problem
	if !errors.As(err, &problem) {
		return
	}
	p = p.Indented(len(label) + 1)
	if problem.Fix != "" {
		p.Wrap(ui.Prose(problem.Fix)...)
	}
	if problem.Command != "" {
		p.Indented(2).Line(ui.Command(problem.Command))
	}
}
