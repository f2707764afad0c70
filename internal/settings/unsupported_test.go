package settings

import "testing"

func TestAFieldThatDoesNotWorkIsRefused(t *testing.T) {
	rows := unsupported
	t.Cleanup(func() { unsupported = rows })
	unsupported = []string{"memory.oomBump", "cpu.risk", "updateStrategy.initialSizing=true"}

	if _, err := Load(layers{policy: "updateStrategy: {initialSizing: false}"}.inputs(t)); err != nil {
		t.Errorf("a feature that is off is refused: %v", err)
	}
	_, err := Load(layers{policy: "updateStrategy: {initialSizing: true}", cluster: "memory: {oomBump: {}}"}.inputs(t))
	const want = `memory.oomBump is not supported by this version of Attune; remove it (set from AttuneDefaults "global"); ` +
		`updateStrategy.initialSizing is not supported by this version of Attune; remove it (found "true" on the policy)`
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
