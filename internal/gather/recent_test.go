package gather

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestSettingsAreReusedOnlyWhileNoInputChanges(t *testing.T) {
	stored := func(uid types.UID, version string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: "web", UID: uid, ResourceVersion: version, Generation: 1}
	}
	inputs := func() settings.Inputs {
		policy := &v1alpha1.AttunePolicy{ObjectMeta: stored("a", "1")}
		policy.Spec.TargetRef = v1alpha1.TargetRef{Kind: v1alpha1.KindDeployment, Name: "web"}
		return settings.Inputs{Policy: policy, ClusterDefaults: []v1alpha1.AttuneDefaults{{ObjectMeta: stored("b", "2")}}}
	}
	g := &Gatherer{Recent: NewRecentSettings()}
	for change, edit := range map[string]func(*settings.Inputs){
		"status only":            func(in *settings.Inputs) { in.Policy.ResourceVersion = "3" },
		"the policy is edited":   func(in *settings.Inputs) { in.Policy.Generation++ },
		"the policy is replaced": func(in *settings.Inputs) { in.Policy.UID = "c" },
		"defaults are edited":    func(in *settings.Inputs) { in.ClusterDefaults[0].Generation++ },
		"defaults are deleted":   func(in *settings.Inputs) { in.ClusterDefaults = nil },
		"defaults are added": func(in *settings.Inputs) {
			in.NamespaceDefaults = []v1alpha1.AttuneNamespaceDefaults{{ObjectMeta: stored("d", "4")}}
		},
	} {
		first, _ := g.Recent.Resolve(inputs())
		in := inputs()
		edit(&in)
		if got, err := g.Recent.Resolve(in); err != nil || (got == first) != (change == "status only") {
			t.Errorf("change %q: reused is %t, and the error %v", change, got == first, err)
		}
	}
}
