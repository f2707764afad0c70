package events_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	toolsevents "k8s.io/client-go/tools/events"

	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/api/v1alpha1"
)

func publish(suppress string, e events.Event) (line string) {
	recorder := toolsevents.NewFakeRecorder(1)
	policy := &v1alpha1.AttunePolicy{}
	policy.Annotations = map[string]string{v1alpha1.AnnotationSuppressWarnings: suppress}
	events.Publisher{Recorder: recorder}.Publish(policy, e)
	close(recorder.Events)
	return <-recorder.Events
}

func TestAPolicyMutesTheWarningsThatItLists(t *testing.T) {
	skipped := events.Event{Warning: true, Reason: "ResizeSkipped", Cause: "NodePressure", Message: "m"}
	for suppress, wantMuted := range map[string]bool{
		"":                               false,
		"HPAConflict":                    false,
		"Resize":                         false,
		"ResizeSkipped":                  true,
		"nodepressure":                   true,
		" HPAConflict ,\nResizeSkipped ": true,
		`["ResizeSkipped"]`:              true,
	} {
		if muted := publish(suppress, skipped) == ""; muted != wantMuted {
			t.Errorf("with %q: muted = %t, want %t", suppress, muted, wantMuted)
		}
	}
	if publish("Resized", events.Event{Reason: "Resized", Message: "m"}) == "" {
		t.Error("an event that is no warning was muted")
	}
}

func TestALongNoteIsCutBetweenCharacters(t *testing.T) {
	line := publish("", events.Event{Reason: "R", Message: "5%d" + strings.Repeat("é", 600)})
	note := strings.TrimPrefix(line, "Normal R ")
	if len(note) != 1024 || !strings.HasSuffix(note, "é...") || !utf8.ValidString(note) || !strings.HasPrefix(note, "5%d") {
		t.Errorf("got a note of %d bytes: %q", len(note), note)
	}
}
