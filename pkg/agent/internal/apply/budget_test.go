package apply

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
)

var epoch = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func budgeted(perMinute, perCooldown settings.Budget) (*budgets, *settings.Settings) {
	s := settings.BuiltIn()
	s.Update.PerMinute, s.Update.PerCooldown, s.Update.Cooldown = perMinute, perCooldown, time.Hour
	b := &budgets{}
	b.begin(epoch)
	return b, s
}

func TestBucketsStartEmptyAndTheTighterOneCounts(t *testing.T) {
	b, s := budgeted(settings.Budget{CPU: 600}, settings.Budget{CPU: 7200})
	for after, want := range map[time.Duration]int64{0: 0, 30 * time.Second: 60, 4 * time.Minute: 480, 30 * time.Minute: 600} {
		got := b.available(s, epoch.Add(after)).Available
		if got != (snapshot.Amounts{CPU: want, Memory: math.MaxInt64}) {
			t.Errorf("after %s: got %+v, want %dm and no memory limit", after, got, want)
		}
	}
	if got := b.available(s, epoch.Add(time.Hour)); got != nil {
		t.Errorf("after a cooldown: got %+v, want a full budget", got)
	}
}

func TestAnIncreaseIsTakenWholeOrNotAtAll(t *testing.T) {
	b, s := budgeted(settings.Budget{CPU: 700, Memory: 3 << 30}, settings.Budget{})
	now := epoch.Add(time.Hour)
	if b.take(s, snapshot.Amounts{CPU: 100, Memory: 4 << 30}, now) || b.available(s, now) != nil {
		t.Fatal("an increase over one bucket was taken, or drew on the other")
	}
	step := snapshot.Amounts{CPU: 100, Memory: 1 << 20}
	for i := range 8 {
		if got, want := b.take(s, step, now), i < 7; got != want {
			t.Fatalf("take %d of 100m from 700m = %t", i+1, got)
		}
	}
	if b.refund(s, step, now); !b.take(s, step, now) {
		t.Error("a refund cannot be spent")
	}
	other := *s
	if other.Policy = "other"; b.available(&other, now) != nil {
		t.Error("another policy's budget was drawn on")
	}
}

func TestSpendingNeverOutrunsTheRate(t *testing.T) {
	const perMinute = 500
	random := rand.New(rand.NewPCG(1, 2))
	b, s := budgeted(settings.Budget{CPU: perMinute}, settings.Budget{})
	now, spent := epoch, int64(0)
	for range 5000 {
		now = now.Add(time.Duration(random.Int64N(int64(10 * time.Second))))
		if amount := random.Int64N(200); b.take(s, snapshot.Amounts{CPU: amount}, now) {
			spent += amount
		}
		if earned := int64(now.Sub(epoch).Minutes()*perMinute) + 1; spent > earned {
			t.Fatalf("spent %dm after %s, which earns %dm", spent, now.Sub(epoch), earned)
		}
	}
	if earned := int64(now.Sub(epoch).Minutes() * perMinute); spent < earned*9/10 {
		t.Errorf("a steady demand got only %dm of %dm", spent, earned)
	}
}

func TestNamespacesShareAClusterPolicysBudgetButNotTheirOwn(t *testing.T) {
	b, shop := budgeted(settings.Budget{Memory: 1 << 30}, settings.Budget{CPU: 1000})
	shop.Namespace, shop.Shared = "shop", &settings.SharedBudgets{PerCooldown: settings.Budget{CPU: 1000}, Cooldown: time.Hour}
	bank, now := *shop, epoch.Add(time.Hour)
	bank.Namespace, bank.Update.Cooldown = "bank", time.Minute
	if !b.take(shop, snapshot.Amounts{CPU: 1000, Memory: 1 << 30}, now) {
		t.Fatal("a full budget cannot be spent")
	}
	if got, want := b.available(&bank, now.Add(6*time.Minute)).Available, (snapshot.Amounts{CPU: 100, Memory: 1 << 30}); got != want {
		t.Errorf("another namespace has %+v, want %+v", got, want)
	}
}
