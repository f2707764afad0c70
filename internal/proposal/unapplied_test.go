package proposal

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/edit"
	"attune.io/attune/test/podspec"
)

// inGit gives the files other containers than the cluster has.
func (s *scene) inGit(containers string) {
	d := appsv1.Deployment{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: s.Workload.Value.ObjectMeta}
	d.Spec.Template.Spec = *podspec.Spec(containers)
	manifest, err := yaml.Marshal(d)
	s.must(err)
	s.file("web.yaml", string(manifest))
}

func (s *scene) try() edit.Result {
	_, targets := Files{}.Plan([]Subject{{Snapshot: s.Snapshot}})
	result, err := edit.Apply(s.files, ".", targets)
	s.must(err)
	return result
}

func TestAnEditTakesNothingAwayThatOnlyTheFilesHave(t *testing.T) {
	for git, refusal := range map[string]string{"2/2 1Gi/1Gi": "QoS class", "2 4Gi": "raise the memory request to 4Gi", "1 800Mi": ""} {
		s := fileCase{}.play(t)
		s.inGit(git)
		result := s.try()
		if refused := len(result.Refusals) > 0; refused != (refusal != "") || refused == (len(result.Files) > 0) ||
			refused && !strings.Contains(result.Refusals[0].Message, refusal) {
			t.Errorf("%s in Git: %+v", git, result.Refusals)
		}
	}
}

func TestARaiseIsNotWrittenWithoutTheCutThatMakesRoomForIt(t *testing.T) {
	for nodes, want := range map[string]int{"64 64Gi": 1, "2200m 64Gi": 0} {
		s := newScene(t, podspec.Spec("100m 650Mi,log:2 650Mi"), lowersMemory)
		s.nodes(nodes)
		s.record()
		s.inGit("100m 650Mi")
		if result := s.try(); len(result.Files) != want || len(result.Refusals) != 2-want {
			t.Errorf("on %s: %d files, and %+v", nodes, len(result.Files), result.Refusals)
		}
	}
}

func TestATargetCountsAContainerThatAnEarlierEditMoved(t *testing.T) {
	s := newScene(t, podspec.Spec("2 650Mi,log:2 650Mi"), lowersMemory)
	s.record()
	// 60% of 4 is 97% of 2480m, and 250% of 960m.
	s.inGit("480m 650Mi,log:2 650Mi")
	s.file("hpa.yaml", strings.Replace(hpaManifest("true"), "60", "97", 1))
	s.write(false)
	if got := string(s.files["hpa.yaml"].Data); !strings.Contains(got, "averageUtilization: 25") {
		t.Errorf("the HPA is\n%s", got)
	}
}
