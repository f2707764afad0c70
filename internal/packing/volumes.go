package packing

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/ephemeral"
)

// storage finds the volume behind a claim.
type storage struct {
	volumes map[types.NamespacedName]*corev1.PersistentVolume
	users   map[types.NamespacedName]int
	// limits holds how many volumes can be attached, by node and driver.
	limits map[[2]string]int64
}

// mounts is what a pod's volumes ask of a node.
type mounts struct {
	// A node must match all selectors.
	selectors []*corev1.NodeSelector
	// drivers has an entry for each volume that a CSI driver attaches.
	drivers []string
	// local names a volume that is a part of the node, and unknown describes one that is not understood.
	local, unknown string
}

func newStorage(c *Cluster, pods []*pod) *storage {
	s := &storage{volumes: map[types.NamespacedName]*corev1.PersistentVolume{}, users: map[types.NamespacedName]int{}, limits: map[[2]string]int64{}}
	byName := make(map[string]*corev1.PersistentVolume, len(c.Volumes))
	for i := range c.Volumes {
		byName[c.Volumes[i].Name] = &c.Volumes[i]
	}
	for i := range c.Claims {
		claim := &c.Claims[i]
		s.volumes[types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name}] = byName[claim.Spec.VolumeName]
	}
	for i := range c.CSINodes {
		for _, driver := range c.CSINodes[i].Spec.Drivers {
			if driver.Allocatable != nil && driver.Allocatable.Count != nil {
				s.limits[[2]string{c.CSINodes[i].Name, driver.Name}] = int64(*driver.Allocatable.Count)
			}
		}
	}
	for _, p := range pods {
		for _, claim := range claimsOf(p) {
			if !p.Standby {
				s.users[claim]++
			}
		}
	}
	return s
}

func claimsOf(p *pod) (claims []types.NamespacedName) {
	for i := range p.Spec.Volumes {
		claim := types.NamespacedName{Namespace: p.Namespace}
		switch v := &p.Spec.Volumes[i]; {
		case v.PersistentVolumeClaim != nil:
			claim.Name = v.PersistentVolumeClaim.ClaimName
		case v.Ephemeral != nil && !p.Standby:
			claim.Name = ephemeral.VolumeClaimName(p.Pod.Pod, v)
		}
		if claim.Name != "" && !slices.Contains(claims, claim) {
			claims = append(claims, claim)
		}
	}
	return claims
}

func (s *storage) of(p *pod) (m mounts) {
	for i := range p.Spec.Volumes {
		if v := &p.Spec.Volumes[i]; !understood(v) {
			m.unknown = "mounts the volume " + v.Name + " with an in-tree driver"
		}
	}
	for _, claim := range claimsOf(p) {
		v := s.volumes[claim]
		switch {
		case v == nil:
			m.unknown = "has the claim " + claim.Name + " with no known volume"
			continue
		case v.Spec.Local != nil || v.Spec.HostPath != nil:
			m.local = v.Name
		case s.users[claim] > 1 && !slices.Contains(v.Spec.AccessModes, corev1.ReadWriteMany) && !slices.Contains(v.Spec.AccessModes, corev1.ReadOnlyMany):
			m.unknown = "shares the ReadWriteOnce claim " + claim.Name + " with another pod"
		}
		if v.Spec.CSI != nil {
			m.drivers = append(m.drivers, v.Spec.CSI.Driver)
		}
		if v.Spec.NodeAffinity != nil && v.Spec.NodeAffinity.Required != nil {
			m.selectors = append(m.selectors, v.Spec.NodeAffinity.Required)
		}
		m.selectors = append(m.selectors, zoneSelectors(v)...)
	}
	return m
}

func understood(v *corev1.Volume) bool {
	return v.ConfigMap != nil || v.Secret != nil || v.Projected != nil || v.DownwardAPI != nil || v.EmptyDir != nil || v.HostPath != nil ||
		v.PersistentVolumeClaim != nil || v.Ephemeral != nil || v.CSI != nil || v.NFS != nil || v.Image != nil
}

// zoneSelectors reads the labels by which older volumes name their zones, with "__" between several.
func zoneSelectors(v *corev1.PersistentVolume) (selectors []*corev1.NodeSelector) {
	for _, keys := range [][2]string{
		{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone}, {corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion},
	} {
		for _, written := range keys {
			if v.Labels[written] == "" {
				continue
			}
			either := &corev1.NodeSelector{}
			for _, key := range []string{written, keys[0]} {
				either.NodeSelectorTerms = append(either.NodeSelectorTerms, corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
					{Key: key, Operator: corev1.NodeSelectorOpIn, Values: strings.Split(v.Labels[written], "__")},
				}})
			}
			selectors = append(selectors, either)
		}
	}
	return selectors
}
