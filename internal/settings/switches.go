package settings

import (
	"fmt"
	"maps"
	"strings"
)

// Switch is one of the settings that Aggressive turns on, as an edit of a policy.
type Switch struct {
	// Field is a path under spec, with one dot, and Value is JSON.
	Field, Value string
	turnOn       func(*Settings)
}

// The switches that free waste.
var (
	TuneHPAs       = Switch{"updateStrategy.tuneHPAs", "true", func(s *Settings) { s.Update.TuneHPAs = true }}
	AllowBurstable = Switch{"updateStrategy.qosClass", `"AllowBurstable"`, func(s *Settings) { s.Update.AllowBurstable = true }}
	LowerMemory    = Switch{"memory.allowDecrease", "true", func(s *Settings) {
		s.Memory.AllowDecrease, s.containers = true, maps.Clone(s.containers)
		for name, c := range s.containers {
			if v, _ := s.InEffect(name, "memory.allowDecrease"); v.Origin.Layer != LayerContainer {
				c.Memory.AllowDecrease = true
				s.containers[name] = c
			}
		}
	}}
)

// Assignment is the switch as --set takes it.
func (w Switch) Assignment() string { return w.Field + "=" + strings.Trim(w.Value, `"`) }

// Patch is the switch as a merge patch of a policy.
func (w Switch) Patch() string {
	block, name, _ := strings.Cut(w.Field, ".")
	return fmt.Sprintf(`{"spec":{%q:{%q:%s}}}`, block, name, w.Value)
}

// With returns the settings as they would be with a switch in the policy. Only their typed fields follow.
func (s *Settings) With(w Switch) *Settings {
	edited := *s
	w.turnOn(&edited)
	return &edited
}
