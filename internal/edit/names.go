package edit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/yamltext"
)

// Where nothing can be rendered, as with a remote chart or an operator, a block is a
// container's if both its keys and its values say so.

// block is a place in some values that holds, or could hold, requests and limits.
type block struct {
	path yamltext.Path
	// node is nil where a container has no block yet.
	node *yamltext.Node
	// words are those of its keys that tell it from other blocks.
	words []string
	// optional words name an only child, which its workload's name may leave out.
	optional []string
	// container is set if the path goes through a container by name.
	container string
	// keys holds every key in the same values.
	keys map[string]bool
}

var (
	wordPattern   = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z]+`)
	containersKey = regexp.MustCompile(`(?i)(containers|sidecars)$`)
	resourcesKey  = regexp.MustCompile(`(?i)resources$|^resourceRequirements$`)
	// structural words give values their shape, and name nothing.
	structural = wordsOf("spec resources requirements containers init extra sidecars pod template main override config")
	// collections hold a workload in each entry.
	collections = regexp.MustCompile(`^(controllers|nodeSets|services|components|apps|workloads|deployments|cron[jJ]obs|jobs)$`)
	// roles end the names of many workloads, as in applicationset-controller.
	roles = wordsOf("controller manager")
)

// wordsOf drops a final s, as replica.resources sizes redis-replicas.
func wordsOf(names ...string) (words []string) {
	for _, word := range wordPattern.FindAllString(strings.Join(names, " "), -1) {
		words = append(words, cmp.Or(strings.TrimSuffix(strings.ToLower(word), "s"), "s"))
	}
	return words
}

func isBlock(key string, n *yamltext.Node) bool {
	for _, f := range Fields {
		if n.Get(string(f), "cpu") != nil || n.Get(string(f), "memory") != nil {
			return true
		}
	}
	return resourcesKey.MatchString(key) && n.Kind() != yamltext.List && n.Text() == "" &&
		!slices.ContainsFunc(n.Items(), func(field *yamltext.Node) bool { return len(field.Items()) > 0 || field.Text() != "" })
}

// step leads to an item, by its name if it has one of its own.
func step(n *yamltext.Node, i int) (s yamltext.Step, name string) {
	if n.Kind() == yamltext.Map {
		return yamltext.Key(n.Keys()[i]), n.Keys()[i]
	}
	if name = n.Items()[i].Get("name").Text(); name != "" && n.Position(yamltext.Named(name)) == i {
		return yamltext.Named(name), name
	}
	return yamltext.Index(i), ""
}

func blocksIn(values *yamltext.Node) []block {
	blocks := []block{}
	var walk func(n *yamltext.Node, above block, key string)
	walk = func(n *yamltext.Node, above block, key string) {
		for i, item := range n.Items() {
			s, name := step(n, i)
			words := wordsOf(name)
			above.keys[strings.Join(words, "")] = true
			if item.Kind() == yamltext.Scalar {
				continue
			}
			b, isContainer := above, containersKey.MatchString(key) && !isBlock(name, item)
			b.path = above.path.Then(s)
			switch sole := len(n.Items()) == 1 && (key == "controllers" || n.Kind() == yamltext.List); {
			case isContainer:
				b.container = cmp.Or(item.Get("name").Text(), name)
			case collections.MatchString(name):
			case !sole:
				b.words = slices.Concat(above.words, words)
			default:
				b.optional = slices.Concat(above.optional, words)
			}
			if isBlock(name, item) {
				b.node = item
				blocks = append(blocks, b)
				continue
			}
			walk(item, b, name)
			if b.path = b.path.Then(yamltext.Key("resources")); isContainer && item.Kind() == yamltext.Map && item.Get("resources") == nil {
				blocks = append(blocks, b)
			}
		}
	}
	walk(values, block{keys: map[string]bool{}}, "")
	return blocks
}

// names is what the things around a workload are called.
type names struct {
	// common are those of the release or the operator's resource, which all its workloads have.
	common []string
	// operator is set for an operator's resource, whose workloads get suffixes that it does not show.
	operator bool
}

func namesOfRelease(r *release, target Target) names {
	common := []string{r.name, r.chart}
	for _, at := range []yamltext.Path{{}, yamltext.Keys("global")} {
		for _, key := range []string{"nameOverride", "fullnameOverride"} {
			override, _ := r.winner(at.Then(yamltext.Key(key)))
			common = append(common, override.Text())
		}
	}
	// The label names a subchart for a subchart's workload, which then has values of its own.
	if _, source := r.winner(yamltext.Keys(target.chartLabel())); r.chart == "" && source < 0 {
		common = append(common, target.chartLabel())
	}
	return names{common: wordsOf(common...)}
}

// spells reports whether a word is in a list, or is some of its neighbours joined.
func spells(words []string, word string) bool {
	for i := range words {
		rest := word
		for _, next := range words[i:] {
			if !strings.HasPrefix(rest, next) {
				break
			}
			if rest = rest[len(next):]; rest == "" {
				return true
			}
		}
	}
	return false
}

// without drops the words that others spell, as "ca injector" does "cainjector" and the reverse.
func without(words, others []string) (rest []string) {
	for i := 0; i < len(words); i++ {
		if i+1 < len(words) && slices.Contains(others, words[i]+words[i+1]) {
			i++
		} else if !spells(others, words[i]) {
			rest = append(rest, words[i])
		}
	}
	return rest
}

// isMain reports whether a container is the one that a block with no container's name is for.
func (n names) isMain(target Target, container string) bool {
	template := &target.Live.Template
	if chosen := template.Annotations["kubectl.kubernetes.io/default-container"]; chosen != "" {
		return chosen == container
	}
	known := slices.Concat(wordsOf(target.Name, target.chartLabel(), "main app"), n.common)
	for _, c := range template.Spec.Containers {
		if len(without(wordsOf(c.Name), known)) == 0 {
			return c.Name == container
		}
	}
	return template.Spec.Containers[0].Name == container
}

// fit is how well a block's keys name a container.
type fit struct {
	block
	// unnamed holds the words of the workload's name that the keys lack.
	unnamed []string
	score   int
}

func (n names) fits(blocks []block, target Target, container string) (fits []fit) {
	main := n.isMain(target, container)
	own := without(wordsOf(target.Name), n.common)
	ofContainer := without(wordsOf(container), slices.Concat(own, n.common))
	known := slices.Concat(n.common, structural, wordsOf(target.Name, container, strings.ToLower(string(target.Kind)), target.chartLabel(),
		target.tag("app.kubernetes.io/component"), target.tag("component"), target.tag("app.kubernetes.io/name")))
	for _, b := range blocks {
		named := without(b.words, structural)
		// A word counts twice if it is the workload's or the container's own.
		f := fit{block: b, unnamed: without(own, slices.Concat(b.words, b.optional)), score: 2*len(named) - len(without(named, slices.Concat(own, wordsOf(container))))}
		switch namesContainer := len(without(ofContainer, b.words)) < len(ofContainer); {
		case b.container != "" && b.container != container, len(without(b.words, known)) > 0:
			continue
		case b.container != "":
			f.score += 2
		case !main && (!namesContainer || len(f.unnamed) > 0 && !n.operator):
			continue
		}
		// A word of the name that is a key elsewhere belongs to another part, which may have no block.
		if slices.ContainsFunc(without(f.unnamed, slices.Concat(structural, roles)), func(word string) bool { return b.keys[word] }) ||
			!n.operator && len(f.unnamed) > 0 && len(f.unnamed) == len(own) {
			continue
		}
		fits = append(fits, f)
	}
	fits = prefer(prefer(fits, func(f fit) bool { return f.node != nil }), func(f fit) bool { return len(f.unnamed) == 0 })
	slices.SortStableFunc(fits, func(a, b fit) int { return b.score - a.score })
	return fits
}

// matchBlock leaves the place's holder, and the problem's files, to its caller.
func matchBlock(blocks []block, n names, target Target, container string) (place, *Problem) {
	var fits []fit
	if target.liveResources(container) != nil {
		fits = n.fits(blocks, target, container)
	}
	if len(fits) == 0 {
		return place{}, &Problem{Cause: Templated, Message: "no resources block there is named for this container", Fix: "write its block there once"}
	}
	best := fits[0]
	agrees := target.agreement(container, best.node)
	switch {
	case len(fits) > 1 && fits[1].score == best.score:
		return place{}, &Problem{Cause: Ambiguous, Message: fmt.Sprintf("both %s and %s could size this container", best.path, fits[1].path), Fix: "edit the right one by hand"}
	// Where the keys do not say all, the values must.
	case agrees.different > 0, len(best.unnamed) > 0 && !(n.operator && best.container != "") && (!agrees.exact() || agrees.equal == 0):
		return place{}, &Problem{
			Cause: Ambiguous, Message: fmt.Sprintf("%s is not what the container has, so it may size another, or be overridden", best.path),
			Fix: "sync the cluster with the files",
		}
	}
	p := place{path: best.path}
	// A chart or an operator commonly gives its defaults only while the block is empty.
	if agrees.equal == 0 {
		p.current, p.replaces = target.liveBlock(container), true
	}
	return p, nil
}

// locateInOperator finds a container's place in the resource that its workload is made from.
func locateInOperator(o *object, owner workload.Ref, target Target, container string) (place, *Problem) {
	n := names{common: wordsOf(owner.Name, owner.Kind, strings.ToLower(owner.Kind)), operator: true}
	p, problem := matchBlock(blocksIn(o.value().Get("spec")), n, target, container)
	if problem != nil {
		problem.Files, problem.Message = []string{o.file()}, fmt.Sprintf("an operator makes the workload from %s, and %s", owner, problem.Message)
	}
	p.object, p.path = o, yamltext.Keys("spec").Then(p.path...)
	return p, problem
}
