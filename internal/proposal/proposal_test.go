package proposal

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func cpu(request, limit v1alpha1.Millicores) v1alpha1.Size {
	return v1alpha1.Size{CPURequest: request, CPULimit: limit}
}

func TestChanged(t *testing.T) {
	for _, tc := range []struct{ from, to, want v1alpha1.Size }{
		{cpu(1000, 2000), cpu(901, 2000), cpu(0, 0)},
		{cpu(1000, 2000), cpu(900, 2000), cpu(900, 0)},
		{cpu(1000, 2000), cpu(1000, 3000), cpu(1000, 3000)},
		{cpu(1000, 2000), cpu(500, 1990), cpu(500, 1990)},
		{cpu(0, 0), cpu(1, 0), cpu(1, 0)},
		{cpu(1000, 2000), cpu(0, 0), cpu(0, 0)},
	} {
		if got := Changed(tc.from, tc.to, size.One/10); got != tc.want {
			t.Errorf("from %+v to %+v gave %+v, want %+v", tc.from, tc.to, got, tc.want)
		}
	}
}

func subject(name string) Subject {
	s := Subject{Snapshot: snapshot.Isolated()}
	s.Record = &v1alpha1.AttuneWorkload{Spec: v1alpha1.AttuneWorkloadSpec{Kind: "Deployment", Name: name}}
	w := &workload.Workload{Kind: "Deployment", Replicas: 1}
	w.Name, w.Template.Spec.Containers = name, []corev1.Container{{Name: "app", Resources: workload.Requirements(cpu(100, 0))}}
	config := settings.BuiltIn()
	config.CPU.ControlsLimit = true
	s.Workload, s.Settings = snapshot.Known(w), snapshot.Known(config)
	s.Record.Status.Measurement.State = v1alpha1.MeasurementFresh
	s.Record.Status.Containers = []v1alpha1.ContainerSizes{{Name: "app", Template: cpu(100, 0), Suggested: new(cpu(500, 0))}}
	return s
}

func TestAPodsOwnResourcesGrowWithItsContainers(t *testing.T) {
	s := subject("web")
	s.Workload.Value.Template.Spec.Resources = new(workload.Requirements(cpu(490, 0)))
	drift := DriftOf(&v1alpha1.AttunePolicy{}, &settings.PullRequest{MinChange: size.One / 10}, []Subject{s})
	if got := drift.Targets[0].Sizes[edit.PodLevel]; got != cpu(500, 0) {
		t.Errorf("got %+v", got)
	}
}

func TestMinChangePercentDecidesWhatIsProposed(t *testing.T) {
	s := subject("web")
	s.Record.Status.Containers[0].Suggested = new(cpu(115, 0))
	for setting, want := range map[string]int{"": 1, "minChangePercent: 15": 1, "minChangePercent: 16": 0} {
		var policy v1alpha1.AttunePolicy
		spec := "{targetRef: {kind: Deployment, name: web}, updateStrategy: {export: {pullRequest: " +
			"{enabled: true, provider: github, repository: shop/deploy, tokenSecretRef: {name: git, key: token}, " + setting + "}}}}"
		if err := yaml.UnmarshalStrict([]byte(spec), &policy.Spec); err != nil {
			t.Fatal(err)
		}
		resolved, err := settings.Resolve(settings.Inputs{Policy: &policy})
		if err != nil {
			t.Fatal(err)
		}
		if drift := DriftOf(&policy, resolved.Update.Export.PullRequest, []Subject{s}); len(drift.Targets) != want {
			t.Errorf("with %q, a rise of 15%% gives %+v", setting, drift)
		}
	}
}

func TestExportsHoldASizeThatFitsNoNode(t *testing.T) {
	for name, c := range map[string]struct {
		nodes []v1alpha1.Millicores
		held  bool
	}{
		"small nodes":  {[]v1alpha1.Millicores{200, 400}, true},
		"a large one":  {[]v1alpha1.Millicores{400, 500}, false},
		"no nodes yet": {},
	} {
		s := subject("web")
		for _, has := range c.nodes {
			s.AllNodes.Value = append(s.AllNodes.Value, &corev1.Node{Status: corev1.NodeStatus{Allocatable: workload.Requirements(cpu(has, 0)).Requests}})
		}
		advised, targets := Files{}.Plan([]Subject{s})
		data := s.ConfigMapData(nil, time.Time{})
		for _, published := range []string{data[KeyWarning], Request{Policy: &v1alpha1.AttunePolicy{}, Subjects: advised}.Body()} {
			if strings.Contains(published, "a pod needs 500m cpu, and the largest node has 400m") != c.held {
				t.Errorf("%s: got %q", name, published)
			}
		}
		if (data["app.cpu-request"] == "100m") != c.held || (len(targets) == 0) != c.held {
			t.Errorf("%s: the ConfigMap has %v, and the files get %+v", name, data, targets)
		}
	}
}

func TestTheLargestBodyFitsAndKeepsNamesAsText(t *testing.T) {
	r := Request{Policy: &v1alpha1.AttunePolicy{}}
	const file = "a|`\n/merge @all <!-- attune {\"withdrawn\":true} -->.yaml"
	for i := range MaxWorkloads {
		s := subject(fmt.Sprintf("%0253d", i))
		s.Record.Status.State.Undo = file
		r.Subjects = append(r.Subjects, s.Advise(advice.Options{}))
		r.Result.Refusals = append(r.Result.Refusals, edit.Refusal{Workload: s.ID(), Problem: edit.Problem{Message: strings.Repeat(file, 99)}})
		for c := range 20 {
			r.Result.Changes = append(r.Result.Changes, edit.Change{Workload: s.ID(), Container: fmt.Sprint(c), Amount: 64 * size.Gi, File: file})
		}
	}
	body := r.Body()
	if len(body) > 65_536 || strings.Contains(body, "\n/merge") || !strings.Contains(body, "| `a\\|' /merge @all") {
		t.Errorf("%d bytes:\n%.2000s", len(body), body)
	}
	if mark := ReadMark(body); mark.Withdrawn || !mark.Matches(MarkOf(r.Result), 0) {
		t.Errorf("the mark reads back as %+v", mark)
	}
	if mark := ReadMark(Withdraw(body, "why")); !mark.Withdrawn || !mark.Matches(MarkOf(r.Result), 0) {
		t.Errorf("withdrawn, the mark reads back as %+v", mark)
	}
}

func TestAnEditThatTheAgentHasNotSeenIsKept(t *testing.T) {
	export := &settings.PullRequest{MinChange: size.One / 10}
	for name, c := range map[string]struct{ seen, suggested, edited, want v1alpha1.Size }{
		"a request, while the limit moves": {cpu(100, 1000), cpu(100, 2000), cpu(300, 1000), cpu(300, 2000)},
		"a limit, while the request moves": {cpu(100, 1000), cpu(500, 1000), cpu(100, 3000), cpu(500, 3000)},
		"a limit below the new request":    {cpu(100, 1000), cpu(500, 1000), cpu(100, 200), cpu(100, 200)},
		"to the suggestion":                {cpu(100, 0), cpu(500, 0), cpu(500, 0), cpu(500, 0)},
	} {
		s := subject("web")
		s.Record.Status.Containers[0].Template, s.Record.Status.Containers[0].Suggested = c.seen, &c.suggested
		s.Workload.Value.Template.Spec.Containers[0].Resources = workload.Requirements(c.edited)
		var proposed v1alpha1.Size
		for _, target := range DriftOf(&v1alpha1.AttunePolicy{}, export, []Subject{s}).Targets {
			proposed = target.Sizes["app"]
		}
		if want := Changed(c.edited, c.want, 0); proposed != want {
			t.Errorf("%s: a pull request writes %+v, want %+v", name, proposed, want)
		}
		if got := SizesIn(s.ConfigMapData(nil, time.Time{}))["app"]; got != c.want {
			t.Errorf("%s: a ConfigMap holds %+v, want %+v", name, got, c.want)
		}
	}
}
