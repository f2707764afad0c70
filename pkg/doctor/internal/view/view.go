// Package view is what the checks can see of a cluster, live or from a bundle.
// Everything is read at most once, however many checks ask.
package view

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/pkg/api/v1alpha1"
)

// View is one run's knowledge. What it returns is shared, so must not be changed.
type View struct {
	Now time.Time
	// Namespace is empty for all, and Policy for all of the namespace.
	Namespace, Policy string
	// Record is set if only its workload is checked.
	Record *v1alpha1.AttuneWorkload
	// Plugin is the version of the plugin that read the cluster.
	Plugin string
	// Reader is for one-off reads. Lists go through List.
	Reader client.Reader
	// Live is nil for a bundle, whose Answers then stand in for it.
	Live    *Live
	Answers map[string]json.RawMessage

	mu     sync.Mutex
	loaded map[string]func() (any, error)
}

// Live is the way to a running cluster. Only Ask hands it to a check, so that
// whatever a check learns through it goes into a bundle.
type Live struct {
	Config *rest.Config
	API    kubernetes.Interface
	// Reader is not recorded, and so may read Secrets.
	Reader client.Reader
	// PrometheusURL replaces the policies' addresses, if set.
	PrometheusURL string
}

// Unavailable is the error of a check that cannot be made from where doctor
// runs. It is no fault of the cluster.
type Unavailable struct{ Reason string }

func (u *Unavailable) Error() string { return u.Reason }

// Once returns what load returned for the first caller with this key.
func Once[T any](v *View, key string, load func() (T, error)) (T, error) {
	v.mu.Lock()
	if v.loaded == nil {
		v.loaded = map[string]func() (any, error){}
	}
	loaded, known := v.loaded[key]
	if !known {
		loaded = sync.OnceValues(func() (any, error) { return load() })
		v.loaded[key] = loaded
	}
	v.mu.Unlock()
	value, err := loaded()
	typed, _ := value.(T)
	return typed, err
}

// answer is the stored form of what Ask learned.
type answer[T any] struct {
	Value       T      `json:"value"`
	Unavailable string `json:"unavailable,omitempty"`
	TimedOut    bool   `json:"timedOut,omitempty"`
	Error       string `json:"error,omitempty"`
}

// Ask puts a question to the live cluster, once, or looks its answer up in the
// bundle. The answer must survive JSON and hold no secret.
func Ask[T any](v *View, question string, ask func(*Live) (T, error)) (T, error) {
	return Once(v, "ask "+question, func() (T, error) {
		var stored answer[T]
		if v.Live != nil {
			data, err := json.Marshal(answerOf(ask(v.Live)))
			if err != nil {
				return stored.Value, err
			}
			v.store(question, data)
		}
		data, held := v.AllAnswers()[question]
		if !held {
			return stored.Value, &Unavailable{Reason: bundle.ErrNotHeld.Error()}
		}
		if err := json.Unmarshal(data, &stored); err != nil {
			return stored.Value, fmt.Errorf("the stored answer on %s cannot be read: %w", question, err)
		}
		return stored.Value, stored.err()
	})
}

func answerOf[T any](value T, err error) answer[T] {
	a := answer[T]{Value: value, TimedOut: errors.Is(err, context.DeadlineExceeded)}
	if limit, ok := errors.AsType[*Unavailable](err); ok {
		a.Unavailable = limit.Reason
	} else if err != nil && !a.TimedOut {
		a.Error = err.Error()
	}
	return a
}

func (a answer[T]) err() error {
	switch {
	case a.Unavailable != "":
		return &Unavailable{Reason: a.Unavailable}
	case a.TimedOut:
		return context.DeadlineExceeded
	case a.Error != "":
		return errors.New(a.Error)
	}
	return nil
}

func (v *View) store(question string, data json.RawMessage) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.Answers == nil {
		v.Answers = map[string]json.RawMessage{}
	}
	v.Answers[question] = data
}

// AllAnswers returns what Ask has learned so far.
func (v *View) AllAnswers() map[string]json.RawMessage {
	v.mu.Lock()
	defer v.mu.Unlock()
	return maps.Clone(v.Answers)
}
