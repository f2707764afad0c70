package edit_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"attune.io/attune/test/sandbox/programs"
)

// cluster is what Flux, Argo CD, a pipeline and some operators would make of a repository. It is
// written from their documentation, on the helm program and Kustomize, and shares nothing with the editor.
type cluster struct {
	t          *testing.T
	repository files
	// registry holds the charts that are not in the repository.
	registry files
	dir      string
	objects  []object
}

type object = map[string]any

func newCluster(t *testing.T, repository, registry files) *cluster {
	c := &cluster{t: t, repository: repository, registry: registry, dir: t.TempDir()}
	if err := os.CopyFS(c.dir, repository.with(registry).fs()); err != nil {
		t.Fatal(err)
	}
	return c
}

func get(o any, keys string) any {
	for key := range strings.SplitSeq(keys, ".") {
		fields, _ := o.(object)
		o = fields[key]
	}
	return o
}

func text(o any, keys string) string { value, _ := get(o, keys).(string); return value }

func list(o any, keys string) []any { items, _ := get(o, keys).([]any); return items }

func fields(o any, keys string) object { value, _ := get(o, keys).(object); return value }

func (c *cluster) parse(yamlText string) object {
	values := object{}
	if err := yaml.Unmarshal([]byte(yamlText), &values); err != nil {
		c.t.Fatalf("%v in\n%s", err, yamlText)
	}
	return values
}

func asJSON(value any) string { encoded, _ := json.Marshal(value); return string(encoded) }

// apply stores objects with their deployer's marks, and lets their controllers act.
func (c *cluster) apply(objects []object, namespace string, labels, annotations map[string]string) {
	objects = slices.DeleteFunc(objects, func(o object) bool { return len(o) == 0 })
	for _, o := range objects {
		u := unstructured.Unstructured{Object: o}
		u.SetNamespace(cmp.Or(u.GetNamespace(), namespace))
		for field, marks := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
			for key, value := range marks {
				if fields(o, "metadata."+field) == nil {
					fields(o, "metadata")[field] = object{}
				}
				fields(o, "metadata."+field)[key] = value
			}
		}
	}
	c.objects = append(c.objects, objects...)
	for _, o := range objects {
		switch kind := text(o, "kind"); kind {
		case "Kustomization":
			c.fluxKustomization(o)
		case "HelmRelease":
			c.helmRelease(o)
		case "Application":
			c.application(o)
		case "ApplicationSet":
			c.applicationSet(o)
		default:
			if operate := operators[kind]; operate != nil {
				operate(operator{c, o})
			}
		}
	}
}

// build adds a deployer's options to a directory, or to all the manifests in it.
func (c *cluster) build(dir string, options object) []object {
	dir = path.Clean(dir)
	resources := []string{"../" + dir}
	if c.repository[dir+"/kustomization.yaml"] == "" {
		resources = nil
		for _, name := range slices.Sorted(maps.Keys(c.repository)) {
			if path.Dir(name) == dir && strings.HasSuffix(name, ".yaml") {
				resources = append(resources, path.Base(name))
			}
		}
		return kustomize(c.t, c.repository.with(files{dir + "/kustomization.yaml": asJSON(loader.MergeMaps(options, object{"resources": resources}))}), dir)
	}
	return kustomize(c.t, c.repository.with(files{"deployed/kustomization.yaml": asJSON(loader.MergeMaps(options, object{"resources": resources}))}), "deployed")
}

func (c *cluster) fluxKustomization(o object) {
	objects := c.build(text(o, "spec.path"), object{"namespace": text(o, "spec.targetNamespace"), "patches": list(o, "spec.patches")})
	c.apply(objects, "", map[string]string{
		"kustomize.toolkit.fluxcd.io/name": text(o, "metadata.name"), "kustomize.toolkit.fluxcd.io/namespace": text(o, "metadata.namespace"),
	}, nil)
}

// template runs helm template. Files are from the repository's root.
func (c *cluster) template(release, namespace, chart string, valuesFiles []string, values object, set ...string) []object {
	args := []string{"template", release, chart, "--namespace", namespace}
	for _, file := range append(valuesFiles, "-") {
		args = append(args, "--values", file)
	}
	for _, pair := range set {
		args = append(args, "--set", pair)
	}
	cmd := exec.CommandContext(c.t.Context(), programs.MustPath(c.t, programs.Helm), args...)
	var failure strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = c.dir, []string{"HOME=" + filepath.Join(c.dir, ".home")}, strings.NewReader(asJSON(values)), &failure
	out, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("helm %v: %v\n%s", args, err, &failure)
	}
	return decode(c.t, string(out))
}

func helmMarks(release, namespace string) map[string]string {
	return map[string]string{"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": namespace}
}

// install is a pipeline's helm upgrade --install.
func (c *cluster) install(release, namespace, chart string, valuesFiles ...string) {
	c.apply(c.template(release, namespace, chart, valuesFiles, object{}), namespace, nil, helmMarks(release, namespace))
}

func (c *cluster) helmRelease(o object) {
	name, namespace := text(o, "metadata.name"), text(o, "metadata.namespace")
	data := func(reference any) string {
		for _, held := range c.objects {
			if text(held, "kind") == text(reference, "kind") && text(held, "metadata.name") == text(reference, "name") && text(held, "metadata.namespace") == namespace {
				value, _ := loader.MergeMaps(fields(held, "data"), fields(held, "stringData"))[cmp.Or(text(reference, "valuesKey"), "values.yaml")].(string)
				return value
			}
		}
		c.t.Fatalf("%s lacks %v", name, reference)
		return ""
	}
	values := object{}
	for _, reference := range list(o, "spec.valuesFrom") {
		if text(reference, "targetPath") == "" {
			values = loader.MergeMaps(values, c.parse(data(reference)))
		}
	}
	values = loader.MergeMaps(values, c.parse(asJSON(fields(o, "spec.values"))))
	for _, reference := range list(o, "spec.valuesFrom") {
		if at := text(reference, "targetPath"); at != "" {
			if err := strvals.ParseInto(at+"="+data(reference), values); err != nil {
				c.t.Fatal(err)
			}
		}
	}
	chart, target := "registry/"+cmp.Or(text(o, "spec.chart.spec.chart"), text(o, "spec.chartRef.name")), text(o, "spec.targetNamespace")
	if text(o, "spec.chart.spec.sourceRef.kind") == "GitRepository" {
		chart = text(o, "spec.chart.spec.chart")
	}
	release := cmp.Or(text(o, "spec.releaseName"), strings.TrimPrefix(target+"-"+name, "-"))
	objects := c.template(release, cmp.Or(target, namespace), chart, nil, values)
	for _, renderer := range list(o, "spec.postRenderers") {
		objects = kustomize(c.t, files{
			"post/all.yaml":           asJSON(object{"apiVersion": "v1", "kind": "List", "items": slices.DeleteFunc(objects, func(o object) bool { return len(o) == 0 })}),
			"post/kustomization.yaml": asJSON(object{"resources": []string{"all.yaml"}, "patches": list(renderer, "kustomize.patches")}),
		}, "post")
	}
	c.apply(objects, cmp.Or(target, namespace), map[string]string{"helm.toolkit.fluxcd.io/name": name, "helm.toolkit.fluxcd.io/namespace": namespace},
		helmMarks(release, cmp.Or(target, namespace)))
}

func (c *cluster) application(o object) {
	name, namespace := text(o, "metadata.name"), text(o, "spec.destination.namespace")
	sources := list(o, "spec.sources")
	if sources == nil {
		sources = []any{get(o, "spec.source")}
	}
	for _, source := range sources {
		dir := cmp.Or(text(source, "path"), "registry/"+text(source, "chart"))
		var objects []object
		switch {
		case text(source, "ref") != "":
			continue
		case c.repository.with(c.registry)[dir+"/Chart.yaml"] == "":
			objects = c.build(dir, fields(source, "kustomize"))
		default:
			var valuesFiles, set []string
			for _, file := range list(source, "helm.valueFiles") {
				file, fromRoot := strings.CutPrefix(fmt.Sprint(file), "$values/")
				if !fromRoot {
					file = path.Join(dir, file)
				}
				if _, exists := c.repository[file]; exists || get(source, "helm.ignoreMissingValueFiles") != true {
					valuesFiles = append(valuesFiles, file)
				}
			}
			for _, parameter := range list(source, "helm.parameters") {
				set = append(set, text(parameter, "name")+"="+text(parameter, "value"))
			}
			values := fields(source, "helm.valuesObject")
			if values == nil {
				values = c.parse(text(source, "helm.values"))
			}
			objects = c.template(cmp.Or(text(source, "helm.releaseName"), name), namespace, dir, valuesFiles, values, set...)
		}
		c.apply(objects, namespace, nil, map[string]string{"argocd.argoproj.io/tracking-id": name + ":apps/Deployment:" + namespace + "/any"})
	}
}

// applicationSet knows the list generator, and the Git generator with one pattern.
func (c *cluster) applicationSet(o object) {
	for _, generator := range list(o, "spec.generators") {
		elements := list(generator, "list.elements")
		for _, name := range slices.Sorted(maps.Keys(c.repository)) {
			for _, pattern := range list(generator, "git.directories") {
				if matched, _ := path.Match(text(pattern, "path")+"/Chart.yaml", name); matched {
					elements = append(elements, object{".path.path": path.Dir(name), ".path.basename": path.Base(path.Dir(name))})
				}
			}
		}
		for _, element := range elements {
			template := asJSON(get(o, "spec.template"))
			for key, value := range element.(object) {
				template = strings.ReplaceAll(template, "{{"+key+"}}", fmt.Sprint(value))
			}
			c.application(c.parse(template))
		}
	}
}

// operator makes workloads from one resource.
type operator struct {
	*cluster
	resource object
}

// makes takes pairs of a container's name and its resources, and then applies the resource's own containers to them.
func (o operator) makes(kind, name string, overrides []any, pairs ...any) {
	var containers []any
	for pair := range slices.Chunk(pairs, 2) {
		containers = append(containers, object{"name": pair[0], "resources": pair[1]})
	}
	for _, override := range overrides {
		if i := slices.IndexFunc(containers, func(c any) bool { return text(c, "name") == text(override, "name") }); i < 0 {
			containers = append(containers, override)
		} else if resources := get(override, "resources"); resources != nil {
			containers[i].(object)["resources"] = resources
		}
	}
	metadata := object{"name": strings.ReplaceAll(name, "*", text(o.resource, "metadata.name")), "namespace": get(o.resource, "metadata.namespace")}
	if text(o.resource, "kind") != "postgresql" {
		metadata["ownerReferences"] = []any{object{
			"apiVersion": o.resource["apiVersion"], "kind": o.resource["kind"], "name": get(o.resource, "metadata.name"), "controller": true,
		}}
	}
	o.objects = append(o.objects, o.parse(asJSON(object{
		"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": object{"template": object{"spec": object{"containers": containers}}},
	})))
}

func (o operator) at(keys string) any { return get(o.resource, "spec."+keys) }

func (o operator) items(keys string) []any { return list(o.resource, "spec."+keys) }

var operators = map[string]func(operator){
	"Prometheus": func(o operator) {
		o.makes("StatefulSet", "prometheus-*", o.items("containers"), "prometheus", o.at("resources"))
	},
	"Alertmanager": func(o operator) {
		o.makes("StatefulSet", "alertmanager-*", o.items("containers"), "alertmanager", o.at("resources"))
	},
	"ThanosRuler": func(o operator) { o.makes("StatefulSet", "thanos-ruler-*", nil, "thanos-ruler", o.at("resources")) },
	"Elasticsearch": func(o operator) {
		for _, set := range o.items("nodeSets") {
			o.makes("StatefulSet", "*-es-"+text(set, "name"), list(set, "podTemplate.spec.containers"),
				"elasticsearch", o.parse("{requests: {memory: 2Gi}, limits: {memory: 2Gi}}"))
		}
	},
	"Kibana": func(o operator) {
		o.makes("Deployment", "*-kb", o.items("podTemplate.spec.containers"), "kibana", o.parse("{requests: {memory: 1Gi}, limits: {memory: 1Gi}}"))
	},
	"RabbitmqCluster": func(o operator) { o.makes("StatefulSet", "*-server", nil, "rabbitmq", o.at("resources")) },
	"OpenTelemetryCollector": func(o operator) {
		o.makes(map[any]string{nil: "Deployment", "daemonset": "DaemonSet", "statefulset": "StatefulSet"}[o.at("mode")], "*-collector", nil, "otc-container", o.at("resources"))
		if o.at("targetAllocator.enabled") == true {
			o.makes("Deployment", "*-targetallocator", nil, "ta-container", o.at("targetAllocator.resources"))
		}
	},
	"VMCluster": func(o operator) {
		for part, kind := range map[string]string{"vmstorage": "StatefulSet", "vmselect": "StatefulSet", "vminsert": "Deployment"} {
			o.makes(kind, part+"-*", nil, part, o.at(part+".resources"))
		}
	},
	"Kafka": func(o operator) {
		o.makes("Deployment", "*-entity-operator", nil,
			"topic-operator", o.at("entityOperator.topicOperator.resources"), "user-operator", o.at("entityOperator.userOperator.resources"))
		o.makes("Deployment", "*-cruise-control", nil, "cruise-control", o.at("cruiseControl.resources"))
		o.makes("Deployment", "*-kafka-exporter", nil, text(o.resource, "metadata.name")+"-kafka-exporter", o.at("kafkaExporter.resources"))
	},
	"RedisFailover": func(o operator) {
		o.makes("StatefulSet", "rfr-*", nil, "redis", o.at("redis.resources"), "redis-exporter", o.at("redis.exporter.resources"))
		o.makes("Deployment", "rfs-*", nil, "sentinel", o.at("sentinel.resources"))
	},
	"Grafana": func(o operator) {
		o.makes("Deployment", "*-deployment", o.items("deployment.spec.template.spec.containers"), "grafana", nil)
	},
	"Keycloak":   func(o operator) { o.makes("StatefulSet", "*", nil, "keycloak", o.at("resources")) },
	"postgresql": func(o operator) { o.makes("StatefulSet", "*", nil, "postgres", o.at("resources")) },
}
