package shape

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
)

// requestReferences returns the variables that the kubelet sets from a request,
// without anything else that they may hold.
func requestReferences(c *corev1.Container) (found []corev1.EnvVar) {
	for _, env := range c.Env {
		if from := env.ValueFrom; from != nil && from.ResourceFieldRef != nil && strings.HasPrefix(from.ResourceFieldRef.Resource, "requests.") {
			found = append(found, corev1.EnvVar{Name: env.Name, ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: from.ResourceFieldRef}})
		}
	}
	return found
}

// requestVariable names a variable that the container gets from its own request, if any.
func (f *fitting) requestVariable() string {
	for _, env := range requestReferences(f.container) {
		ref := env.ValueFrom.ResourceFieldRef
		if f.dest.Settings != nil && ref.Resource == "requests."+string(f.r) && (ref.ContainerName == "" || ref.ContainerName == f.container.Name) {
			return env.Name
		}
	}
	return ""
}

// keepsEnvironment reports whether the process lives through the change, with the
// variables that it started with.
func (f *fitting) keepsEnvironment() bool {
	return f.dest.Live && !workload.RestartsOnResize(f.container, f.r)
}

// startingRequest is the most that a running process can have been told. A pod made
// from the template may have had less since.
func (f *fitting) startingRequest() int64 {
	return max(f.oldRequest, f.dest.Template[f.container.Name].Request(f.r))
}

// keepRequestInEnvironment leaves a process the memory that it was told it has, as
// by GOMEMLIMIT. Where the request does fall, it says what falls with it.
func (f *fitting) keepRequestInEnvironment() {
	name := f.requestVariable()
	switch {
	case name == "" || f.request >= f.oldRequest:
	case f.r == size.Memory && f.keepsEnvironment():
		if !f.derived && f.limit == f.request {
			f.limit = f.oldRequest
		}
		f.setRequest(f.oldRequest, verdict.ReasonRequestInEnvironment,
			fmt.Sprintf("the running process took %s from its request when it started; lower the request in the pod template", name))
	default:
		f.note(verdict.ReasonRequestInEnvironment, "%s comes from the %s request, so it falls too when the container next starts", name, f.r)
	}
}

func (f *fitting) floorAtStartingRequest() {
	if name := f.requestVariable(); name != "" && f.keepsEnvironment() {
		f.floor(f.startingRequest(), verdict.ReasonRequestInEnvironment,
			fmt.Sprintf("the running process took %s from its request when it started", name))
	}
}
