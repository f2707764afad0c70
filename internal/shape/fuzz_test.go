package shape

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
)

func FuzzHeap(f *testing.F) {
	f.Add("-Xmx3g -XX:MaxHeapSize=99999999999999999999t", "GOMEMLIMIT", `"900MiB"`)
	f.Add("--max-old-space-size 4096", "JAVA_OPTS", "-XX:MaxRAMPercentage=75 -Dpassword=secret")
	f.Fuzz(func(t *testing.T, arg, name, value string) {
		c := &corev1.Container{Args: []string{arg}, Env: []corev1.EnvVar{{Name: name, Value: value}}}
		read := heapOf(c)
		if read.fixed < 0 || read.fixed > size.Max || !strings.Contains(arg+" "+name+"="+value, read.fixedBy) {
			t.Fatalf("got %+v", read)
		}
		args, env := HeapSettings(c)
		if shared := heapOf(&corev1.Container{Args: args, Env: env}); shared != read {
			t.Fatalf("a bundle would hold %q, which gives %+v and not %+v", args, shared, read)
		}
	})
}
