package certs

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/url"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// configuration is a validating or a mutating one.
type configuration struct {
	object client.Object
	// targets point into object.
	targets []*registration.WebhookClientConfig
}

// readConfigurations returns those that exist and have webhooks.
func (k *Keeper) readConfigurations(ctx context.Context) ([]configuration, error) {
	var validating registration.ValidatingWebhookConfiguration
	var mutating registration.MutatingWebhookConfiguration
	found := []configuration{{object: &validating}, {object: &mutating}}
	for _, c := range found {
		if err := k.Client.Get(ctx, client.ObjectKey{Name: k.Name}, c.object); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read webhook configuration %s, or run with --enable-webhooks=false: %w", k.Name, err)
		}
	}
	if k.Mutating != nil {
		k.Mutating(len(mutating.Webhooks) > 0)
	}
	for i := range validating.Webhooks {
		found[0].targets = append(found[0].targets, &validating.Webhooks[i].ClientConfig)
	}
	for i := range mutating.Webhooks {
		found[1].targets = append(found[1].targets, &mutating.Webhooks[i].ClientConfig)
	}
	return slices.DeleteFunc(found, func(c configuration) bool { return len(c.targets) == 0 }), nil
}

// hostsOf returns the names that the API server expects in the certificate.
func hostsOf(configurations []configuration) []string {
	hosts := sets.New[string]()
	for _, c := range configurations {
		for _, target := range c.targets {
			if service := target.Service; service != nil {
				hosts.Insert(service.Name + "." + service.Namespace + ".svc")
			} else if address, err := url.Parse(*target.URL); err == nil {
				hosts.Insert(address.Hostname())
			}
		}
	}
	return sets.List(hosts)
}

// trust puts CAs in every bundle, and with only, takes all others out. It
// reports whether a bundle lacked one.
func (k *Keeper) trust(ctx context.Context, configurations []configuration, authorities []*x509.Certificate, only bool) (added bool, err error) {
	for _, c := range configurations {
		edited := false
		for _, target := range c.targets {
			held, _ := certutil.ParseCertsPEM(target.CABundle) // an unreadable bundle is replaced
			wanted := union(held, authorities)
			lacks := len(wanted) > len(held)
			if only {
				wanted = authorities
			}
			if lacks || len(wanted) != len(held) {
				added, edited = added || lacks, true
				if target.CABundle, err = certutil.EncodeCertificates(wanted...); err != nil {
					return added, fmt.Errorf("encode the CA bundle: %w", err)
				}
			}
		}
		if !edited {
			continue
		}
		if err := k.Client.Update(ctx, c.object); err != nil {
			return added, fmt.Errorf("write the CA bundle to webhook configuration %s: %w", k.Name, err)
		}
	}
	return added, nil
}

func union(held, more []*x509.Certificate) []*x509.Certificate {
	all := slices.Clone(held)
	for _, certificate := range more {
		if !slices.ContainsFunc(all, certificate.Equal) {
			all = append(all, certificate)
		}
	}
	return all
}
