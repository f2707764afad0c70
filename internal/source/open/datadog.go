package open

import (
	"context"
	"fmt"
	"os"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/datadog"
	"attune.io/attune/internal/usage"
)

// DatadogAccess is how this process, rather than a policy, reaches Datadog.
type DatadogAccess struct {
	// URL replaces each site's API, as for a private link.
	URL string
	// Keys, if not nil, is the plugin's user's. If either key is set, no Secret is read.
	Keys *datadog.Keys
}

// AgentsDatadog leaves out any keys in the environment, which no rule guards.
func AgentsDatadog() DatadogAccess { return DatadogAccess{URL: os.Getenv("DD_API_URL")} }

// UsersDatadog reads the variables that Datadog's own tools use.
func UsersDatadog() DatadogAccess {
	access := AgentsDatadog()
	access.Keys = &datadog.Keys{API: strings.TrimSpace(os.Getenv("DD_API_KEY")), Application: strings.TrimSpace(os.Getenv("DD_APP_KEY"))}
	return access
}

func (a DatadogAccess) hasKeys() bool { return a.Keys != nil && *a.Keys != datadog.Keys{} }

func (o opener) datadog() usage.Source {
	d := o.settings.Metrics.Datadog
	address := datadog.Address(d.Site, o.Datadog.URL)
	return datadog.New(datadog.Config{
		Address: address, Cluster: d.ClusterName, Keys: credential.Cache(credential.Refresh, o.Now, o.datadogKeys),
		Transport: o.agentTransport(), Limits: o.Rates.At(address, o.Limits), Observe: o.Observe, Now: o.now,
	})
}

func (o opener) datadogKeys(ctx context.Context) (datadog.Keys, error) {
	if o.Datadog.hasKeys() {
		if keys := *o.Datadog.Keys; keys.API != "" && keys.Application != "" {
			return keys, nil
		}
		return datadog.Keys{}, &usage.Error{Cause: usage.CauseCredentials, Problem: "only one of DD_API_KEY and DD_APP_KEY is set", Fix: "set both, since a query needs both"}
	}
	ref := o.settings.Metrics.Datadog.APIKeySecretRef
	name, key := client.ObjectKey{Namespace: o.secretNamespace(ctx, o.settings.Metrics.Origin), Name: ref.Name}, ref.Key
	if o.grant.DatadogSecret {
		name, key = client.ObjectKey{Namespace: o.Agent.Namespace, Name: o.Rules.DatadogSecret}, o.Rules.DatadogSecretKey
	}
	if name.Name == "" {
		return datadog.Keys{}, o.unreadKey("API key", &usage.Error{Cause: usage.CauseCredentials, Problem: "no Secret is named", Fix: "set apiKeySecretRef"})
	}
	var keys datadog.Keys
	secret, err := credential.ReadSecret(ctx, o.Cluster, name)
	if err == nil {
		keys.API, err = secret.Token(key)
	}
	if err != nil {
		return datadog.Keys{}, o.unreadKey("API key", err)
	}
	if keys.Application, err = secret.Token(datadog.AppKey); err != nil {
		failure := usage.AsError(err)
		failure.Fix = "store an application key with timeseries_query under " + datadog.AppKey + ", on one line"
		return datadog.Keys{}, o.unreadKey("application key", failure)
	}
	return keys, nil
}

func (o opener) unreadKey(which string, err error) error {
	failure := *usage.AsError(err)
	failure.Problem = fmt.Sprintf("cannot read Datadog %s: %s", which, failure.Problem)
	switch {
	case o.Datadog.Keys != nil:
		failure.Fix = "set DD_API_KEY and DD_APP_KEY to keys of your own"
	case o.settings.Metrics.Origin.FromAdministrator() && !o.grant.DatadogSecret:
		failure.Fix += ", or keep one Secret in the agent's namespace and name it in --datadog-api-key-secret"
	}
	return &failure
}
