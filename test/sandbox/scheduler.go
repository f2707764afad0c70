package sandbox

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox/programs"
)

// startScheduler runs kube-scheduler with its default profile.
func (s *ControlPlane) startScheduler(ctx context.Context) error {
	scheduler, err := s.run(ctx, programs.Scheduler,
		"--kubeconfig="+s.Kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=2000")
	if err != nil {
		return err
	}
	// It serves no port, so its answer for a pod that suits no node is the sign of life.
	probe := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "scheduler-probe"},
		Spec: corev1.PodSpec{
			NodeSelector: map[string]string{corev1.LabelOSStable: "none"},
			Containers:   []corev1.Container{{Name: "probe", Image: image}},
		},
	}
	if err := s.Client.Create(ctx, probe); err != nil {
		return err
	}
	err = scheduler.WaitUntil(ctx, func(ctx context.Context) error {
		if err := s.Client.Get(ctx, client.ObjectKeyFromObject(probe), probe); err != nil || len(probe.Status.Conditions) > 0 {
			return err
		}
		return errors.New("it has not looked at a new pod")
	})
	return errors.Join(err, s.Client.Delete(ctx, probe))
}
