package timeline

import (
	"slices"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// SettingEdits lists how the settings differ from those that a record kept. A value that
// is kept as a digest is left out of its factor.
func SettingEdits(kept []v1alpha1.SettingValue, s *settings.Settings) (edits []v1alpha1.Factor) {
	builtIn := settings.Salvage(settings.Inputs{Policy: &v1alpha1.AttunePolicy{}})
	var seen []string
	for _, place := range slices.Concat(s.Chosen(), kept) {
		path := settings.Path(place.Container, place.Field)
		if slices.Contains(seen, path) {
			continue
		}
		seen = append(seen, path)
		value, _ := s.InEffect(place.Container, place.Field)
		was, is := inEffect(kept, place, builtIn), value.Stored()
		if value.Text == "" {
			is = v1alpha1.SettingValue{}
		}
		if was.Value == is.Value && was.Digest == is.Digest {
			continue
		}
		edit := v1alpha1.Factor{Input: v1alpha1.InputSetting, Container: place.Container, Name: path}
		if was.Digest+is.Digest == "" {
			edit.From, edit.To = was.Value, is.Value
		}
		edit.Origin, edit.Manager = s.SetBy(value)
		edits = append(edits, edit)
	}
	return edits
}

// inEffect is Settings.InEffect for the values that a record kept.
func inEffect(kept []v1alpha1.SettingValue, place v1alpha1.SettingValue, builtIn *settings.Settings) v1alpha1.SettingValue {
	for _, entry := range []string{place.Container, v1alpha1.AnyContainer, ""} {
		i := slices.IndexFunc(kept, func(v v1alpha1.SettingValue) bool { return v.Field == place.Field && v.Container == entry })
		if i >= 0 && (place.Container != "" || entry == "") {
			return kept[i]
		}
	}
	if value, found := builtIn.Lookup(place.Field); found {
		return value.Stored()
	}
	return v1alpha1.SettingValue{}
}
