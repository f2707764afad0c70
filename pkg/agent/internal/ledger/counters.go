package ledger

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/internal/size"
)

var (
	cpuCounter    = counter("attune_realized_cpu_core_seconds_total", "CPU that running pods have requested less, or more, than at their original size.")
	memoryCounter = counter("attune_realized_memory_byte_seconds_total", "Memory that running pods have requested less, or more, than at their original size.")
	moneyCounter  = counter("attune_realized_dollars_total", "The price of that CPU and memory.")
)

func counter(name, help string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, []string{"namespace", "direction"}, nil)
}

// Describe implements prometheus.Collector.
func (*Keeper) Describe(descs chan<- *prometheus.Desc) {
	descs <- cpuCounter
	descs <- memoryCounter
	descs <- moneyCounter
}

// Collect implements prometheus.Collector. The counters begin at zero with each agent.
func (k *Keeper) Collect(metrics chan<- prometheus.Metric) {
	const microsPerDollar = 1e6
	for name, amounts := range k.counted() {
		for direction, amount := range map[string]ledger.Amount{"freed": amounts.Freed, "added": amounts.Added} {
			for desc, value := range map[*prometheus.Desc]float64{
				cpuCounter:    amount.CoreHours * time.Hour.Seconds(),
				memoryCounter: amount.GiBHours * time.Hour.Seconds() * float64(size.Gi),
				moneyCounter:  amount.Micros / microsPerDollar,
			} {
				metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, value, name, direction)
			}
		}
	}
}

func (k *Keeper) counted() map[string]ledger.Amounts {
	k.mu.Lock()
	defer k.mu.Unlock()
	now, counted := k.Clock.Now(), map[string]ledger.Amounts{}
	for name, n := range k.namespaces {
		if n.resized {
			total := n.retired
			for _, j := range n.journals {
				total.Add(j.Counted(now))
			}
			counted[name] = total
		}
	}
	return counted
}
