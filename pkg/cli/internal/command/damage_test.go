package command

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

// A record may come from a bundle or from someone's editor.
func TestADamagedRecordStillGetsAReport(t *testing.T) {
	t.Parallel()
	s := steeredShop(t)
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 20 {
		name := []string{"checkout", "cart"}[round%2]
		record := find[*v1alpha1.AttuneWorkload](s, "deployment-"+name).DeepCopy()
		damage(reflect.ValueOf(&record.Status).Elem(), random)
		objects := append(slices.DeleteFunc(slices.Clone(s.objects), func(o client.Object) bool { return o.GetName() == record.Name }), record)
		for _, args := range []string{"explain deploy/" + name, "recommendations", "history", "diff -o yaml", "status"} {
			if r := (goldenCase{args: args, objects: objects}).run(t); r.code == exitCouldNotRun {
				status, _ := json.Marshal(record.Status)
				t.Fatalf("%s: %s\n%s", args, r.stderr, status)
			}
		}
	}
}

// damage empties some values, and makes some numbers extreme.
func damage(value reflect.Value, random *rand.Rand) {
	switch {
	case !value.CanSet():
	case random.IntN(25) == 0:
		value.SetZero()
	case value.Kind() == reflect.Int64 && random.IntN(10) == 0:
		value.SetInt([]int64{-1, math.MinInt64, math.MaxInt64}[random.IntN(3)])
	case value.Kind() == reflect.Pointer:
		damage(value.Elem(), random)
	case value.Kind() == reflect.Struct:
		for _, field := range value.Fields() {
			damage(field, random)
		}
	case value.Kind() == reflect.Slice:
		for i := range value.Len() {
			damage(value.Index(i), random)
		}
	}
}
