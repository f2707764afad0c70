package usage

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
)

func TestADividerSetsAnotherClusterApartAndNotADeletedPod(t *testing.T) {
	own := SystemPods{All: sets.New("dns", "proxy", "etcd")}
	for name, c := range map[string]struct {
		series []string
		want   []Cluster
	}{
		"no stranger":             {[]string{"dns site=a", "proxy site=a"}, nil},
		"no pod of this cluster":  {[]string{"x site=a", "y site=b"}, nil},
		"another value":           {[]string{"dns site=a", "proxy site=a", "x site=b"}, []Cluster{{"site", "a"}}},
		"only they have it":       {[]string{"dns", "x site=b"}, []Cluster{{"site", ""}}},
		"only this one has it":    {[]string{"dns site=a", "x"}, []Cluster{{"site", "a"}}},
		"a namesake":              {[]string{"dns site=a", "etcd site=a", "etcd site=b", "x site=b"}, []Cluster{{"site", "a"}}},
		"a deleted pod":           {[]string{"dns site=a id=1 name=a image=a container=a", "x site=a id=2 name=b image=b container=b"}, nil},
		"a deleted node":          {[]string{"dns node=a instance=a k8s.node.name=a", "x node=b instance=b k8s.node.name=b karpenter_sh_capacity_type=spot"}, nil},
		"a node's cluster":        {[]string{"dns alpha_eksctl_io_cluster_name=a", "x alpha_eksctl_io_cluster_name=b"}, []Cluster{{"alpha_eksctl_io_cluster_name", "a"}}},
		"this cluster has both":   {[]string{"dns zone=a", "proxy zone=b", "x zone=c"}, nil},
		"a second scrape":         {[]string{"dns job=a", "proxy job=a", "proxy job=b", "x job=a", "x job=b"}, nil},
		"the widest comes first":  {[]string{"dns env=p site=a", "x env=p site=b", "y env=q site=c"}, []Cluster{{"site", "a"}, {"env", "p"}}},
		"then one that says what": {[]string{"dns env=p kubecluster=a", "x env=q kubecluster=b"}, []Cluster{{"kubecluster", "a"}, {"env", "p"}}},
	} {
		stored := PodLabels{}
		for _, series := range c.series {
			words := strings.Fields(series)
			labels := map[string]string{"pod": words[0]}
			for _, pair := range words[1:] {
				label, value, _ := strings.Cut(pair, "=")
				labels[label] = value
			}
			stored[words[0]] = append(stored[words[0]], labels)
		}
		if got := stored.Dividers(own); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestANamesakeDoesNotMakeAStoreThisClusters(t *testing.T) {
	both, fixed := SystemPods{All: sets.New("etcd", "dns-x"), Random: sets.New("dns-x")}, SystemPods{All: sets.New("etcd")}
	for _, c := range []struct {
		own     SystemPods
		stored  []string
		missing bool
	}{
		{both, []string{"dns-x", "dns-y"}, false}, {both, []string{"etcd", "dns-y"}, true},
		{fixed, []string{"etcd"}, false}, {fixed, []string{"dns-y"}, true}, {SystemPods{}, []string{"dns-y"}, false},
	} {
		if got := c.own.MissingFrom(sets.New(c.stored...)); got != c.missing {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestASampleOfPodsHasEachWorkload(t *testing.T) {
	pods := sets.New("dns-7d9c8-x", "etcd")
	for i := range 100 {
		pods.Insert(fmt.Sprint("cni-", i))
	}
	if got, want := SamplePods(pods, 4), []string{"cni-0", "dns-7d9c8-x", "etcd", "cni-1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
