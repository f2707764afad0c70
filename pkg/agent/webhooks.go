package agent

import (
	"errors"

	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/certs"
	"attune.io/attune/pkg/agent/internal/webhook"
)

type webhookFlags struct {
	address, name string
	issue         bool
}

func (f *webhookFlags) add(set *pflag.FlagSet) {
	set.StringVar(&f.address, "webhook-bind-address", f.address, "address of the admission webhooks")
	set.StringVar(&f.name, "webhook-name", f.name, "name of the webhook configurations; the certificate is in Secret NAME-webhook")
	set.BoolVar(&f.issue, "webhook-issue-certificate", f.issue, "issue and renew that certificate; turn off if cert-manager writes the Secret")
}

func (p *parts) addWebhooks() error {
	if !p.flags.enableWebhooks {
		return nil
	}
	live, err := client.New(p.manager.GetConfig(), client.Options{
		Scheme: p.manager.GetScheme(), Mapper: p.manager.GetRESTMapper(), HTTPClient: p.manager.GetHTTPClient(), FieldOwner: workload.FieldManager,
	})
	if err != nil {
		return err
	}
	metrics, flags := p.metrics.Admissions(), p.flags.webhooks
	liveGatherer := &gather.Gatherer{Reader: live, Cluster: p.cluster.current}
	keeper := certs.New(certs.Options{
		Client: live, Name: flags.name, Namespace: p.Namespace, Issue: flags.issue, Switched: metrics.Serves, Mutating: p.cluster.setSizingWebhook,
	})
	server := &webhook.Server{Address: flags.address, Keeper: keeper, Metrics: metrics, Handlers: map[string]admission.Handler{
		"validate": &webhook.Validator{Live: liveGatherer, Reviewer: live, Watches: p.cache.Watches},
		"size": &webhook.Sizer{
			Cached: p.gatherer, Live: liveGatherer, Watches: p.cache.Watches, Stores: p.cache.Stores, Clock: p.Clock, Metrics: metrics,
		},
	}}
	return errors.Join(p.manager.Add(keeper), p.manager.Add(server), p.manager.AddReadyzCheck("webhooks", server.Ready))
}
