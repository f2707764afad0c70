package gather

import (
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
)

// recentPolicies covers the passes that one change sets off, in about 2 MiB.
const recentPolicies = 256

// RecentSettings holds the last settings resolved for some policies.
type RecentSettings struct{ cache *lru.Cache }

type resolved struct {
	generations string
	settings    *settings.Settings
}

// NewRecentSettings returns an empty one.
func NewRecentSettings() *RecentSettings { return &RecentSettings{lru.New(recentPolicies)} }

// Resolve is settings.Resolve, remembered. A nil receiver remembers nothing.
func (r *RecentSettings) Resolve(in settings.Inputs) (*settings.Settings, error) {
	if r == nil {
		return settings.Resolve(in)
	}
	key, generations := client.ObjectKeyFromObject(in.Policy), generationsOf(in)
	held, _ := r.cache.Get(key)
	if last, found := held.(resolved); found && last.generations == generations {
		return last.settings, nil
	}
	s, err := settings.Resolve(in)
	if err == nil {
		r.cache.Add(key, resolved{generations, s})
	}
	return s, err
}

// generationsOf passes over writes of status and metadata: settings come from specs alone.
func generationsOf(in settings.Inputs) string {
	var generations []string
	add := func(object metav1.Object) {
		generations = append(generations, string(object.GetUID()), strconv.FormatInt(object.GetGeneration(), 10))
	}
	add(in.Policy)
	for i := range in.NamespaceDefaults {
		add(&in.NamespaceDefaults[i])
	}
	for i := range in.ClusterDefaults {
		add(&in.ClusterDefaults[i])
	}
	return strings.Join(generations, " ")
}
