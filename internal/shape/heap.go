package shape

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
)

// heap is what a container's command and environment say about its heap.
type heap struct {
	// fixed is the highest ceiling that is set explicitly, and fixedBy its setting.
	fixed   int64
	fixedBy string
	// followsLimit names a setting that derives the ceiling from the memory limit.
	followsLimit string
}

var (
	javaHeap     = regexp.MustCompile(`(?:-Xmx|-XX:MaxHeapSize=)(\d+)([kKmMgGtT]?)\b`)
	nodeHeap     = regexp.MustCompile(`--max[-_]old[-_]space[-_]size[= ](\d+)\b`)
	goHeap       = regexp.MustCompile(`\bGOMEMLIMIT=["']?(\d+)(?:([KMGT])iB|B)?\b`)
	relativeHeap = regexp.MustCompile(`MaxRAMPercentage|MaxRAMFraction|max-old-space-size-percentage|AUTOMEMLIMIT`)
)

func heapOf(c *corev1.Container) heap {
	words := slices.Concat(c.Command, c.Args)
	var fromLimit string
	for _, env := range c.Env {
		words = append(words, env.Name+"="+env.Value)
		if from := env.ValueFrom; from != nil && from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory" {
			fromLimit = env.Name
		}
	}
	text := strings.Join(words, " ")
	h := heap{followsLimit: relativeHeap.FindString(text)}
	if fromLimit != "" {
		h.followsLimit = fromLimit
	}
	for _, m := range slices.Concat(javaHeap.FindAllStringSubmatch(text, -1), goHeap.FindAllStringSubmatch(text, -1)) {
		h.consider(m[0], m[1], m[2])
	}
	for _, m := range nodeHeap.FindAllStringSubmatch(text, -1) {
		h.consider(m[0], m[1], "m")
	}
	return h
}

var heapUnits = map[string]int64{"": 1, "k": 1 << 10, "m": size.Mi, "g": size.Gi, "t": size.Gi << 10}

func (h *heap) consider(setting, number, unit string) {
	count, _ := strconv.ParseInt(number, 10, 64) // saturates
	if bytes := size.MulDivUp(count, heapUnits[strings.ToLower(unit)], 1); bytes > h.fixed {
		h.fixed, h.fixedBy = bytes, setting
	}
}

// HeapSettings returns only the arguments and environment variables that size a
// container's heap. They hold no other value, so they are safe to share.
func HeapSettings(c *corev1.Container) (args []string, env []corev1.EnvVar) {
	h := heapOf(c)
	if h.fixedBy != "" {
		args = append(args, h.fixedBy)
	}
	switch {
	case h.followsLimit == "":
	case relativeHeap.FindString(h.followsLimit) == h.followsLimit:
		args = append(args, h.followsLimit)
	default:
		limit := &corev1.ResourceFieldSelector{Resource: "limits.memory"}
		env = []corev1.EnvVar{{Name: h.followsLimit, ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: limit}}}
	}
	return args, append(env, requestReferences(c)...)
}
