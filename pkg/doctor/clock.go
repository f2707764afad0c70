package doctor

import (
	"context"
	"net/http"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// serverTime asks the API server, so that a laptop's wrong clock cannot make a
// heartbeat look old. As the first request, it also shows that there is a cluster.
func serverTime(ctx context.Context, config *rest.Config, api kubernetes.Interface) (time.Time, error) {
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return time.Time{}, err
	}
	address := api.CoreV1().RESTClient().Get().AbsPath("/version").URL().String()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return time.Time{}, err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return time.Time{}, err
	}
	defer response.Body.Close()
	now := time.Now().UTC().Round(0)
	// The header has whole seconds, so the local clock is the better one if it agrees.
	if told, err := http.ParseTime(response.Header.Get("Date")); err == nil && told.Sub(now).Abs() > 5*time.Second {
		return told, nil
	}
	return now, nil
}
