// Package awsauth finds this process's AWS identity, assumes roles with it, and
// signs requests.
package awsauth

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"attune.io/attune/internal/usage"
)

// Load reads the SDK's usual environment and files. It makes no request. The
// config's credentials are those of the role, if one is named, and their
// failures are *usage.Errors.
//
// Fetching credentials does not pass the dial guard: EKS serves them on a
// link-local address, and no policy can choose where they come from.
func Load(ctx context.Context, region, role string) (aws.Config, error) {
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(region), config.WithLogger(logging.Nop{}))
	if err != nil {
		return aws.Config{}, &usage.Error{
			Cause: usage.CauseCredentials, Problem: "loading AWS config: it is not valid",
			Fix: "check AWS_PROFILE, the other AWS_ variables and the files that they name", Detail: err,
		}
	}
	loaded.Credentials = described{loaded.Credentials, usage.Error{
		Cause: usage.CauseCredentials, Problem: "loading AWS config: no credentials were found, or they were refused",
		Fix: "give the agent's ServiceAccount an IAM role (IRSA or EKS Pod Identity) or, for the plugin, sign in to AWS",
	}}
	if role == "" {
		return loaded, nil
	}
	assumed := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(loaded), role, func(o *stscreds.AssumeRoleOptions) { o.RoleSessionName = "attune" })
	loaded.Credentials = described{aws.NewCredentialsCache(assumed), usage.Error{
		Cause: usage.CauseCredentials, Problem: "AssumeRole failed for " + role,
		Fix: "let the role's trust policy name the caller, and allow the caller sts:AssumeRole on it",
	}}
	return loaded, nil
}

// described gives a provider's failures our own words.
type described struct {
	provider aws.CredentialsProvider
	failure  usage.Error
}

func (d described) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := d.provider.Retrieve(ctx)
	if err == nil {
		return credentials, nil
	}
	if earlier, ok := errors.AsType[*usage.Error](err); ok {
		return aws.Credentials{}, earlier
	}
	d.failure.Detail = Redact(err)
	return aws.Credentials{}, &d.failure
}

var errorCode = regexp.MustCompile(`^[A-Za-z.]{1,60}$`)

// Redact keeps only the code of a service's error. The message for a bad
// signature repeats the request, with its session token.
func Redact(err error) error {
	if answered, ok := errors.AsType[smithy.APIError](err); ok {
		return fmt.Errorf("AWS error code %q", errorCode.FindString(answered.ErrorCode()))
	}
	if _, ok := errors.AsType[*smithy.DeserializationError](err); ok {
		return errors.New("AWS's answer could not be decoded")
	}
	return err
}
