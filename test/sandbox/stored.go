package sandbox

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"

	"attune.io/attune/pkg/api/v1alpha1"
)

// StorePolicy puts a policy straight into etcd, as an earlier release may have
// left one that today's CRD would refuse.
func (s *ControlPlane) StorePolicy(ctx context.Context, policy *v1alpha1.AttunePolicy) error {
	policy.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("AttunePolicy"))
	policy.UID, policy.Generation, policy.CreationTimestamp.Time = uuid.NewUUID(), 1, time.Now()
	value, err := json.Marshal(policy)
	if err != nil {
		return err
	}
	key := []byte("/registry/attune.io/attunepolicies/" + policy.Namespace + "/" + policy.Name)
	body := fmt.Sprintf(`{"key": %q, "value": %q}`, base64.StdEncoding.EncodeToString(key), base64.StdEncoding.EncodeToString(value))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.EtcdURL+"/v3/kv/put", strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd answered %s", response.Status)
	}
	return nil
}
