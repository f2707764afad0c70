package plugin_test

import (
	"fmt"
	"testing"

	"attune.io/attune/test/sandbox"
)

func TestScanTellsAMissingNamespaceFromAnEmptyOne(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	s.run(0, "scan", "No workloads")
	want(t, s.Sandbox.Plugin(t, "scan", "-n", s.Name+"x"), 2, "there is no namespace", "Did you mean", `"`+s.Name+`"?`)

	user, err := s.Sandbox.User(s.Name)
	must(t, err)
	s.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: read},
  rules: [{apiGroups: [apps, batch], resources: ["*"], verbs: [list]}]}`)
	s.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: read},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: read}, subjects: [{kind: User, name: "` + user.UserName + `"}]}`)
	s.Eventually("a user who may not read namespaces can scan", func() error {
		if result := s.Sandbox.Plugin(t, "scan", "-n", s.Name, "--as", user.UserName); result.ExitCode != 0 {
			return fmt.Errorf("exit %d: %s", result.ExitCode, result.Stderr)
		}
		return nil
	})
}
