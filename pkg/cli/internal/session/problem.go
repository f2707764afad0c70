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

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
)

// ErrFinding ends a command with exit code 1. The report has said why, so
// nothing more is printed. Every other error gives exit code 2.
var ErrFinding = errors.New("the report holds a finding")

// Problem is why a command could not run, with what to do about it.
type Problem struct {
	Cause   error
	format  string
	args    []any
	command verdict.Command
	// query is a metrics query that failed.
	query string
}

// Problemf describes a cause, as fmt.Errorf does.
func Problemf(format string, args ...any) *Problem {
	return &Problem{Cause: fmt.Errorf(format, args...)}
}

// Fixf says what to do. A command among args gets the connection flags when it is printed.
func (p *Problem) Fixf(format string, args ...any) *Problem {
	p.format, p.args = format, args
	return p
}

// Fix returns what Fixf said.
func (p *Problem) Fix(connection ui.Connection) string {
	return connection.Sprintf(p.format, p.args...)
}

// Suggest offers the name that is nearest to a mistyped one, in place of any other fix.
func (p *Problem) Suggest(typed string, names []string, format string, args ...any) *Problem {
	if nearest, ok := text.Nearest(typed, names); ok {
		p.command = nil
		return p.Fixf("Did you mean "+format+"?", append(args, nearest)...)
	}
	return p
}

// Run offers a command.
func (p *Problem) Run(command verdict.Command) *Problem {
	p.command = command
	return p
}

// OfQuery adds what a metrics backend was asked, and what it replied.
func (p *Problem) OfQuery(failure *usage.Error) *Problem {
	if p.query = failure.Query; failure.Reply != "" {
		p.Cause = fmt.Errorf("%w: %s", p.Cause, failure.Reply)
	}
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
			Fixf("Install the chart, or choose another cluster with --context. %s needs nothing installed.", ui.Attune("scan"))
	case apierrors.IsUnauthorized(err):
		return Problemf("%s did not accept your credentials", c.describe()).Fixf("Log in again, or choose another cluster with --context.")
	case apierrors.IsForbidden(err):
		return Problemf("%w", err).Fixf("Name a namespace where you have access with -n, or ask for that permission. To see what you may do:").
			Run(verdict.Kubectl("auth", "can-i", "--list", "-n", c.Namespace))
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

// PrintProblem prints an error, with its fix if it has one.
func PrintProblem(p *ui.Printer, err error) {
	const label = "error:"
	p.Item(ui.Bad.Of(label), ui.Plain.Of(strings.TrimSpace(err.Error())))
	var problem *Problem
	if !errors.As(err, &problem) {
		return
	}
	p = p.Indented(len(label) + 1)
	if fix := problem.Fix(p.Connection); fix != "" {
		p.Wrap(ui.Prose(fix)...)
	}
	if problem.command != nil {
		p.Indented(2).Line(p.Command(problem.command))
	}
	if problem.query != "" {
		// On one line, so that it can be pasted.
		p.Line(ui.Plain.Of("The query was:"))
		p.Indented(2).Line(ui.Plain.Of(problem.query))
	}
}
