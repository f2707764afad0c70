package sandbox

import "context"

// InstallAgent creates AgentNamespace and the agent's ServiceAccount and roles,
// and returns that account, for an agent that runs inside the test's process.
func (s *Sandbox) InstallAgent(ctx context.Context) (Identity, error) {
	if err := s.CreateNamespace(ctx, AgentNamespace); err != nil {
		return Identity{}, err
	}
	err := s.Apply(ctx, "", `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: attune}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, namespace: `+AgentNamespace+`, name: attune}]`)
	if err != nil {
		return Identity{}, err
	}
	return s.ServiceAccount(ctx, AgentNamespace, "attune")
}
