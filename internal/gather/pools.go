package gather

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Records returns all the records of one's workload. It reads nothing for a workload that is not divided.
func Records(ctx context.Context, g *Gatherer, record *v1alpha1.AttuneWorkload) (*snapshot.Records, error) {
	read := func(name string) (*v1alpha1.AttuneWorkload, error) {
		if name == record.Name {
			return record, nil
		}
		other := &v1alpha1.AttuneWorkload{}
		if err := g.get(ctx, "AttuneWorkload", client.ObjectKey{Namespace: record.Namespace, Name: name}, other); err != nil {
			return nil, unlessGone(err)
		}
		return other, nil
	}
	records := &snapshot.Records{Main: record}
	if record.OfPool() {
		var err error
		if records.Main, err = read(workload.RecordName(record.Spec.Kind, record.Spec.Name)); err != nil {
			return nil, err
		}
	}
	for _, partition := range records.Partitions() {
		pool, err := read(workload.NewPoolRecord(records.Main, partition).Name)
		if err != nil {
			return nil, err
		}
		if pool != nil {
			records.Pools = append(records.Pools, pool)
		}
	}
	return records, nil
}

// fillRecords comes after the pods and all the nodes. A pool that cannot tell which pods are its
// own has none that it knows of. They are then the main record's, which needs no read to revert them.
func fillRecords(ctx context.Context, g *Gatherer, s *snapshot.Snapshot) {
	var err error
	switch s.Records, err = Records(ctx, g, s.Record); {
	case err != nil:
		s.Pods = snapshot.Unknown[[]*workload.Pod](err.Error())
	case s.Record.OfPool() && !s.AllNodes.Known():
		s.Pods = snapshot.Unknown[[]*workload.Pod](s.AllNodes.Why())
	}
}

// PoolOf returns the record that sizes a pod of a main record's workload: that of its node's pool,
// or the main one where the node or the pool is not known yet.
// The node is read through nodes.
func PoolOf(ctx context.Context, g *Gatherer, main *v1alpha1.AttuneWorkload, spec *corev1.PodSpec, nodes *Gatherer) *v1alpha1.AttuneWorkload {
	name, node := workload.NodeOf(spec), &corev1.Node{}
	if !main.Divided() || name == "" || nodes.get(ctx, "Node", client.ObjectKey{Name: name}, node) != nil {
		return main
	}
	partitions := main.Status.State.Partitions
	pool := workload.NewPoolRecord(main, workload.PartitionOf(node, partitions[0].NodeLabel))
	if !slices.Contains(partitions, pool.Spec.Partition) || g.get(ctx, "AttuneWorkload", client.ObjectKeyFromObject(pool), pool) != nil || !pool.Started() {
		return main
	}
	return pool
}

// InPool narrows a subject to the pods of the snapshot's record, if that is a pool's.
func InPool(subject usage.Subject, s *snapshot.Snapshot) usage.Subject {
	if s.Record.OfPool() {
		own, others := s.OwnPods()
		subject.Pods, subject.Pool = own, &usage.Pool{Partition: s.Record.Spec.Partition, Nodes: s.AllNodes.Value, Elsewhere: others}
	}
	return subject
}
