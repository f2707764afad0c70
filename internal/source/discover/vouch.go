package discover

import (
	"context"
	"errors"
	"slices"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/sets"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Doubt says why a namespace with a usual name is not trusted. Where tenants make namespaces, it may be a tenant's.
type Doubt string

// The doubts.
const (
	// Unvouched is for one where no pod has a right that only an administrator can grant.
	Unvouched Doubt = "Unvouched"
	// Unchecked is for one about which the API server gave no answer.
	Unchecked Doubt = "Unchecked"
)

// These bound what a tenant's namespace can cost.
const maxAccounts, podsPerPage = 32, 100

// vouchTTL is short, since a tenant may make a namespace again that an administrator has deleted.
const vouchTTL = time.Minute

// Referee asks the API server whether an administrator has vouched for a namespace, by letting one
// of its pods list pods in all namespaces. Every usual scraper, and its operator, may do that.
type Referee struct {
	pods    coreclient.PodsGetter
	reviews authorizationclient.SubjectAccessReviewsGetter
	err     error
	watched []string
	// vouched holds the namespaces that passed lately. Each connection to one asks.
	vouched *cache.Expiring
}

// NewReferee returns nil for a nil config. With watched namespaces, it judges any other by its name alone.
func NewReferee(config *rest.Config, watched []string) *Referee {
	if config == nil {
		return nil
	}
	pods, podsErr := coreclient.NewForConfig(config)
	reviews, reviewsErr := authorizationclient.NewForConfig(config)
	return &Referee{pods: pods, reviews: reviews, err: errors.Join(podsErr, reviewsErr), watched: watched, vouched: cache.NewExpiring()}
}

func (r *Referee) sees(namespace string) bool {
	return r != nil && (len(r.watched) == 0 || slices.Contains(r.watched, namespace))
}

// doubt is empty for a namespace that is vouched for.
func (r *Referee) doubt(ctx context.Context, namespace string) Doubt {
	if _, known := r.vouched.Get(namespace); known || namespace == metav1.NamespaceSystem {
		return ""
	}
	if r.err != nil {
		return Unchecked
	}
	asked := sets.New[string]()
	// Each page leaves out the accounts of those before it, and so a DaemonSet's other pods.
	var others []fields.Selector
	for more := true; more; {
		pods, err := r.pods.Pods(namespace).List(ctx, metav1.ListOptions{Limit: podsPerPage, FieldSelector: fields.AndSelectors(others...).String()})
		if err != nil {
			return Unchecked
		}
		before := asked.Len()
		for i := range pods.Items {
			account := pods.Items[i].Spec.ServiceAccountName
			if asked.Has(account) || asked.Len() == maxAccounts {
				continue
			}
			asked.Insert(account)
			others = append(others, fields.OneTermNotEqualSelector("spec.serviceAccountName", account))
			if allowed, err := r.listsAllPods(ctx, namespace, account); err != nil {
				return Unchecked
			} else if allowed {
				r.vouched.Set(namespace, struct{}{}, vouchTTL)
				return ""
			}
		}
		more = pods.Continue != "" && asked.Len() > before
	}
	return Unvouched
}

// listsAllPods leaves out the groups that every ServiceAccount is in, since a right that all have vouches for none.
func (r *Referee) listsAllPods(ctx context.Context, namespace, account string) (bool, error) {
	review, err := r.reviews.SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: "system:serviceaccount:" + namespace + ":" + account, Groups: []string{"system:serviceaccounts:" + namespace},
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Resource: "pods"},
	}}, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed, err
}

// Vouches reports whether the Services of a monitoring namespace are an administrator's, as far as the scope can tell.
func (s Scope) Vouches(ctx context.Context, namespace string) bool {
	return len(s.Only) > 0 || s.Lenient || !s.Referee.sees(namespace) || s.Referee.doubt(ctx, namespace) == ""
}

// judge takes the trust from each candidate whose namespace has no more than a usual name.
func (s Scope) judge(ctx context.Context, reader client.Reader, found []Candidate) {
	if len(s.Only) > 0 {
		return
	}
	named := trustedNamespaces(found)
	checks := func(name string) bool { return !s.Lenient && s.Referee.sees(name) }
	for name := range named {
		var namespace corev1.Namespace
		if !checks(name) && reader.Get(ctx, client.ObjectKey{Name: name}, &namespace) == nil && selfProvisioned(&namespace) {
			named.Delete(name)
		}
	}
	doubts, anyVouched := map[string]Doubt{}, false
	for name := range named {
		if checks(name) || named.Len() > 1 && s.Referee.sees(name) {
			doubts[name] = s.Referee.doubt(ctx, name)
			anyVouched = anyVouched || doubts[name] == ""
		}
	}
	for i := range found {
		c := &found[i]
		if doubt := doubts[c.Service.Namespace]; !s.Lenient || anyVouched && doubt == Unvouched {
			c.Doubt = doubt
		}
		c.Trusted = named.Has(c.Service.Namespace) && c.Doubt == ""
	}
}

func trustedNamespaces(found []Candidate) sets.Set[string] {
	names := sets.New[string]()
	for _, c := range found {
		if c.Trusted {
			names.Insert(c.Service.Namespace)
		}
	}
	return names
}

// selfProvisioned is for where a name must do. It goes by the marks of OpenShift, Capsule and the Hierarchical Namespace Controller.
func selfProvisioned(namespace *corev1.Namespace) bool {
	return namespace.Annotations["openshift.io/requester"] != "" || namespace.Labels["capsule.clastix.io/tenant"] != "" ||
		namespace.Annotations["hnc.x-k8s.io/subnamespace-of"] != ""
}
