package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"time"
)

const auditFile = "audit.log"

// auditPolicy leaves out administrators, which the control plane and the tests' own client are.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, userGroups: ["` + mastersGroup + `"]}
- {level: Metadata}
`

// Request is one call to the API server.
type Request struct {
	Time time.Time
	// Verb is RBAC's: get, list, watch, patch and so on.
	Verb, URI string
	// Resource and the fields after it are empty for paths such as /version.
	Resource, Subresource, Namespace, Name string
	Code                                   int
	// Denied is set when RBAC refused the call, as opposed to admission.
	Denied bool
}

type auditEvent struct {
	Stage, Verb, RequestURI  string
	RequestReceivedTimestamp time.Time
	User                     struct{ Username string }
	ObjectRef                struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus           struct{ Code int }
	Annotations              map[string]string
}

// Requests returns the calls that a user has made, from the audit log. A call
// is logged just after it is answered. Administrators' calls are not logged.
func (s *ControlPlane) Requests(userName string) ([]Request, error) {
	log, err := os.ReadFile(s.path(auditFile))
	if err != nil {
		return nil, err
	}
	var requests []Request
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) || !bytes.Contains(line, []byte(userName)) {
			continue
		}
		var event auditEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("read the audit log: %w", err)
		}
		// A watch is logged both when it starts and when it ends.
		if event.User.Username != userName || (event.Verb == "watch") != (event.Stage == "ResponseStarted") {
			continue
		}
		object := event.ObjectRef
		requests = append(requests, Request{
			Time: event.RequestReceivedTimestamp, Verb: event.Verb, URI: event.RequestURI,
			Resource: object.Resource, Subresource: object.Subresource, Namespace: object.Namespace, Name: object.Name,
			Code: event.ResponseStatus.Code, Denied: event.Annotations["authorization.k8s.io/decision"] == "forbid",
		})
	}
	return requests, nil
}
