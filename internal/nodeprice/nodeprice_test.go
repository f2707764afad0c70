package nodeprice_test

import (
	"bytes"
	"io"
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/nodeprice"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
)

var twoPrices = settings.NodePrices{{InstanceType: "m6i.4xlarge"}: 1_768_000, {InstanceType: "m6i.4xlarge", CapacityType: "spot"}: 5_200}

// savedFiles all hold twoPrices.
var savedFiles = map[string]string{
	"csv":             "instanceType,capacityType,perHour\nm6i.4xlarge,,1.768\nm6i.4xlarge,spot,0.0052\n",
	"a German sheet":  "sep=;\nPrices: March\n;;\nInstance Type;Capacity Type;Price per hour;;\nm6i.4xlarge;;1,768 $;;\n;;;;\nM6i.4xlarge;SPOT;5,2E-03",
	"an American one": "\"Notes\",\"Hourly cost (USD)\",\"Instance type\",\"Lifecycle\"\n\"two\nlines\",\" $1.768 \",m6i.4xlarge\nx,$.0052, m6i.4xlarge ,Spot\n",
	"tabs":            "instance_type\tcapacity_type\tper_hour\nm6i.4xlarge\t\t1.768\n# a comment\nm6i.4xlarge\tspot\t0.0052\n\n",
	"two joined":      "instanceType,capacityType,perHour\nm6i.4xlarge,,1.768\ninstanceType,capacityType,perHour\nm6i.4xlarge,spot,0.0052\nm6i.4xlarge,,1.768",
	"a list":          "# ours\n- instanceType: m6i.4xlarge\n  capacityType:\n  perHour: 1.768\n- {instanceType: m6i.4xlarge, capacityType: spot, perHour: \"0.0052\"}\n",
	"other keys":      "- instance_type: m6i.4xlarge\n  per_hour: 1.768\n- instance_type: m6i.4xlarge\n  capacity_type: spot\n  per_hour: 0.0052\n",
	"nodes":           "---\nnodes:\n- {instanceType: &m m6i.4xlarge, perHour: $1.768}\n- {instanceType: *m, capacityType: spot, perHour: 0.0052}\n---\n",
	"defaults": "apiVersion: attune.io/v1alpha1\nkind: AttuneDefaults\nspec:\n  costPricing:\n    cpuPerCoreHour: '1'\n    nodes:\n" +
		"    - {instanceType: m6i.4xlarge, perHour: '1.768'}\n    - {instanceType: m6i.4xlarge, capacityType: spot, perHour: '0.0052'}\n",
	"json": "# ours\n[{\"instanceType\": \"m6i.4xlarge\", \"capacityType\": null, \"perHour\": 1.768},\n\t{\"instanceType\":\"m6i.4xlarge\",\"capacityType\":\"spot\",\"perHour\":\"0.0052\"}\n]",
}

func TestAFileGivesTheSamePricesHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
			return encoded
		}
	}
	for name, content := range savedFiles {
		for how, save := range map[string]func(string) string{
			"as it is": strings.Clone, "in UTF-16LE": utf16(unicode.LittleEndian), "in UTF-16BE": utf16(unicode.BigEndian),
			"with a BOM and CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
			"with CR":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		} {
			if got, err := nodeprice.Read(strings.NewReader(save(content))); err != nil || !maps.Equal(got, twoPrices) {
				t.Errorf("%s, %s: got %v, %v", name, how, got, err)
			}
		}
	}
}

const header = "instanceType,perHour\n"

// badFiles holds a part of each one's error.
var badFiles = map[string]string{
	"":                              "no header",
	header:                          "holds no price",
	"m5.large,0.096\n":              "no header",
	"instanceType,price\nm5,70\n":   "no header",
	"instanceType,€ per hour\nm5,1": "no header",
	"instanceType,perHour,hourly\n": `line 1: the columns "perHour" and "hourly" mean the same`,
	header + "m5,0,096\n":           "line 2: it has more cells than the header",
	header + "\nm5,\n":              "line 3: m5 has no perHour",
	header + ",1\n":                 "line 2: the instanceType is missing",
	header + "m5 large,1\n":         `"m5 large" is no instance type`,
	header + "m5,-1\n":              `"-1" is no price`,
	header + "m5,NaN\n":             `"NaN" is no price`,
	header + "m5,€0.09\n":           "write the dollars",
	header + "m5,1290.64\n":         "not of a month",
	header + "m5,1\nM5,2\n":         "line 3: m5 has another price on line 2",
	header + "m5,\"1\nm6,2\n":       "line 2: extraneous or missing",
	"PK\x03\x04":                    "save the sheet as CSV",
	"i\x00n\x00":                    "save it as UTF-8",
	"nodes: 3":                      "line 1: there is no list",
	"nodes: []\nnodes: []":          "line 2: nodes is given twice",
	"[m5]":                          "the item has no keys",
	"nodes: [":                      "correct the YAML",

	"- {instanceType: m5, perMonth: 70}":                  `no key "perMonth"`,
	"- {instanceType: m5, perHour: [1]}":                  "give it one value",
	"- {instanceType: m5, perHour: 1, capacityType: low}": `"low" is no capacityType`,
	"- instanceType: m5\n  perHour: 1\n  instanceType: x": "line 3: \"instanceType\" is given twice",
}

func TestABadFileGetsItsCause(t *testing.T) {
	t.Parallel()
	for content, want := range badFiles {
		if got, err := nodeprice.Read(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v and %v, want %q", content, got, err, want)
		}
	}
}

type endless struct{ read int }

func (e *endless) Read(into []byte) (int, error) {
	e.read += len(into)
	return copy(into, bytes.Repeat([]byte("\n"), len(into))), nil
}

func TestNoMoreThanTheLimitIsRead(t *testing.T) {
	t.Parallel()
	file := &endless{}
	if _, err := nodeprice.Read(file); err == nil || !strings.Contains(err.Error(), "larger than 1 MiB") || file.read > nodeprice.MaxBytes+1 {
		t.Errorf("got %v after %d bytes", err, file.read)
	}
	atLimit := io.LimitReader(io.MultiReader(strings.NewReader(savedFiles["csv"]), &endless{}), nodeprice.MaxBytes)
	if got, err := nodeprice.Read(atLimit); !maps.Equal(got, twoPrices) {
		t.Errorf("at the limit: %v, %v", got, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range savedFiles {
		f.Add(content)
	}
	for content := range badFiles {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		prices, err := nodeprice.Read(strings.NewReader(content))
		if (err == nil) != (len(prices) > 0) {
			t.Fatalf("got %v and %v", prices, err)
		}
		written := []string{"instanceType,capacityType,perHour"}
		for key, price := range prices {
			written = append(written, key.InstanceType+","+string(key.CapacityType)+","+price.String())
		}
		if again, err := nodeprice.Read(strings.NewReader(strings.Join(written, "\n"))); !maps.Equal(again, prices) {
			t.Fatalf("%v reads back as %v, %v", prices, again, err)
		}
	})
}

func TestANodeTakesTheFirstPriceThatItHas(t *testing.T) {
	t.Parallel()
	book := nodeprice.Book{
		File:        twoPrices,
		CostPricing: settings.NodePrices{{InstanceType: "m6i.4xlarge"}: 9, {InstanceType: "standard_d4s_v5"}: 3, {InstanceType: "c7", CapacityType: "on-demand"}: 4},
		OpenCost:    map[string]size.Ratio{"known": 5},
		Units:       settings.BuiltIn().Prices,
	}
	const estimate = 4*31_000 + 16*4_000
	for _, c := range []struct {
		name, instance, label, value string
		perHour                      int64
		source                       nodeprice.Source
		doubtful                     bool
	}{
		{"known", "m6i.4xlarge", "eks.amazonaws.com/capacityType", "ON_DEMAND", 1_768_000, nodeprice.SourceFile, false},
		{"a", "m6i.4xlarge", "eks.amazonaws.com/capacityType", "SPOT", 5_200, nodeprice.SourceFile, false},
		{"a", "m6i.4xlarge", "karpenter.sh/capacity-type", "spot", 5_200, nodeprice.SourceFile, false},
		{"a", "m6i.4xlarge", "cloud.google.com/gke-spot", "true", 5_200, nodeprice.SourceFile, false},
		{"a", "m6i.4xlarge", "cloud.google.com/gke-preemptible", "true", 5_200, nodeprice.SourceFile, false},
		{"a", "Standard_D4s_v5", "kubernetes.azure.com/priority", "spot", 3, nodeprice.SourceCostPricing, true},
		{"known", "c7", "", "", 4, nodeprice.SourceCostPricing, false},
		{"known", "c7", "kubernetes.azure.com/scalesetpriority", "spot", 5, nodeprice.SourceOpenCost, false},
		{"a", "", "", "", estimate, nodeprice.SourcePerCoreAndGiB, false},
	} {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: c.name, Labels: map[string]string{corev1.LabelInstanceTypeStable: c.instance, c.label: c.value}}}
		node.Status.Capacity = corev1.ResourceList{size.CPU: resource.MustParse("4"), size.Memory: resource.MustParse("16Gi")}
		node.Status.Allocatable = corev1.ResourceList{size.CPU: resource.MustParse("3"), size.Memory: resource.MustParse("15Gi")}
		if got, want := book.Of(node), (nodeprice.Price{MonthlyMicros: 730 * c.perHour, Source: c.source, Doubtful: c.doubtful}); got != want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
