package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestPrometheusPairsHaveALongestKeyAndValue(t *testing.T) {
	for field, maxLength := range map[string]int{"headers": 8192, "queryParameters": 1024, "matchers": 256} {
		resolve := func(key, value int) error {
			_, err := Resolve(layers{policy: fmt.Sprintf("metricsSource: {prometheus: {address: 'http://prometheus:9090', %s: {%s: %s}}}",
				field, strings.Repeat("k", key), strings.Repeat("z", value))}.inputs(t))
			return err
		}
		if err := resolve(128, maxLength); err != nil {
			t.Errorf("%s at the limits: %v", field, err)
		}
		for want, err := range map[string]error{
			"keys of at most 128 bytes":                          resolve(129, 1),
			fmt.Sprintf("values of at most %d bytes", maxLength): resolve(1, maxLength+1),
		} {
			if err == nil || !strings.Contains(err.Error(), field+" must have "+want) || strings.Contains(err.Error(), "zzz") {
				t.Errorf("%s: got %v, want %q without the value", field, err, want)
			}
		}
	}
}
