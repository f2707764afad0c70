package midsize

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"attune.io/attune/test/sandbox/kubelet"
)

// Labels of the cluster's objects.
const (
	// PoolLabel names a node's pool.
	PoolLabel = "eks.amazonaws.com/nodegroup"
	// TeamLabel is on every namespace but kube-system, and on most workloads.
	TeamLabel = "team"
)

// Pool is a group of like nodes. All but General are tainted.
type Pool string

// The pools.
const (
	General Pool = "general"
	Data    Pool = "data"
	GPU     Pool = "gpu"
)

const gpuResource corev1.ResourceName = "nvidia.com/gpu"

// Nodes returns the twelve nodes, named after their pools: general-1 and so on.
func Nodes() (nodes []kubelet.Node) {
	for _, p := range []struct {
		pool                  Pool
		count                 int
		instance, cpu, memory string
	}{
		{General, 8, "m6i.4xlarge", "15890m", "58000Mi"},
		{Data, 3, "r6i.2xlarge", "7910m", "61000Mi"},
		{GPU, 1, "g5.2xlarge", "7910m", "29900Mi"},
	} {
		for i := range p.count {
			node := kubelet.Node{
				Name: fmt.Sprintf("%s-%d", p.pool, i+1), CPU: p.cpu, Memory: p.memory,
				Others: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")},
				Labels: map[string]string{
					PoolLabel: string(p.pool), "eks.amazonaws.com/capacityType": "ON_DEMAND", corev1.LabelInstanceTypeStable: p.instance,
					corev1.LabelTopologyRegion: "us-east-1", corev1.LabelTopologyZone: "us-east-1" + string(rune('a'+i%3)),
				},
			}
			if p.pool != General {
				node.Taints = []corev1.Taint{{Key: poolTaint, Value: string(p.pool), Effect: corev1.TaintEffectNoSchedule}}
			}
			if p.pool == GPU {
				node.Others[gpuResource] = resource.MustParse("1")
			}
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// Teams gives the TeamLabel of each namespace that has one.
func Teams() map[string]string {
	return map[string]string{
		"billing": "money", "shop": "web", "lookup": "web", "streams": "data", "models": "data", "monitoring": "infra", "edge": "infra",
	}
}

// Workloads returns all that the cluster starts with. The figures are made up, after the habits of public charts.
func Workloads() (all []Workload) {
	for _, group := range []struct {
		namespace string
		workloads []Workload
	}{
		{"billing", billing()}, {"shop", shop()}, {"lookup", lookup()}, {"streams", streams()},
		{"models", models()}, {"monitoring", monitoring()}, {"edge", edge()}, {"kube-system", system()},
	} {
		for _, w := range group.workloads {
			w.Namespace = group.namespace
			// Some are left for their namespace's label to cover.
			if w.Team == "" && w.Deployer != "" {
				w.Team = Teams()[group.namespace]
			}
			all = append(all, w)
		}
	}
	return all
}

// App is a workload's only container. Requests and limits are as "500m/1Gi", "/1Gi" or "".
func App(requests, limits string, millicores, mebibytes float64) []Container {
	return []Container{{Name: "app", Requests: requests, Limits: limits, Millicores: millicores, Mebibytes: mebibytes}}
}

func java(flags string) corev1.EnvVar { return corev1.EnvVar{Name: "JAVA_TOOL_OPTIONS", Value: flags} }

func billing() []Workload {
	return []Workload{
		{Name: "orders", Replicas: 5, Containers: App("2/4Gi", "/4Gi", 600, 2300), HPA: 70, Mesh: true, Deployer: ArgoCD, Env: java("-XX:MaxRAMPercentage=75")},
		{Name: "card-gateway", Replicas: 3, Containers: App("2/2Gi", "2/2Gi", 350, 600), Mesh: true, Deployer: ArgoCD},
		{Name: "accounts", Replicas: 3, Containers: App("1/4Gi", "2/4Gi", 250, 1100), Mesh: true, Deployer: ArgoCD, Env: java("-Xmx3g")},
		{Name: "risk", Replicas: 2, Containers: App("250m/512Mi", "1/1Gi", 700, 900), Mesh: true, Deployer: ArgoCD, Team: "data"},
		{Name: "payouts", Replicas: 2, Containers: App("1/2Gi", "", 80, 300), HPA: 60, KEDA: true, Mesh: true, Deployer: ArgoCD},
		{Name: "statements", Replicas: 2, Containers: App("1/4Gi", "/4Gi", 180, 900), Mesh: true, Deployer: ArgoCD},
		{Name: "close-books", Kind: CronJob, Containers: App("4/8Gi", "", 1000, 1500), Deployer: ArgoCD},
	}
}

func shop() []Workload {
	return []Workload{
		{
			Name: "web", Replicas: 6, Containers: App("1/1Gi", "/1Gi", 420, 420), HPA: 60, Mesh: true, Deployer: ArgoCD,
			Env: corev1.EnvVar{Name: "NODE_OPTIONS", Value: "--max-old-space-size=768"},
		},
		{Name: "basket", Replicas: 3, Containers: App("1/1Gi", "2/2Gi", 200, 250), HPA: 50, Mesh: true, Deployer: ArgoCD},
		{Name: "products", Replicas: 3, Containers: App("1500m/3Gi", "/3Gi", 400, 1400), Mesh: true, Deployer: ArgoCD, Env: java("-Xms1g -Xmx2g")},
		{Name: "offers", Replicas: 2, Containers: App("1/2Gi", "", 300, 700), Mesh: true, Deployer: ArgoCD},
		{Name: "thumbnails", Replicas: 2, Containers: App("2/2Gi", "", 200, 500), Mesh: true, Deployer: ArgoCD},
		{Name: "mailer", Replicas: 2, Containers: App("", "", 100, 200), Mesh: true},
		{Name: "old-site", Replicas: 2, Containers: App("", "", 600, 900)},
		{Name: "cache-primary", Kind: StatefulSet, Containers: App("1/4Gi", "1/4Gi", 100, 1200), Deployer: Helm},
		{Name: "cache-replica", Kind: StatefulSet, Replicas: 2, Containers: App("1/4Gi", "1/4Gi", 60, 1200), Deployer: Helm},
	}
}

func lookup() []Workload {
	return []Workload{
		{Name: "finder", Replicas: 4, Containers: App("2/4Gi", "2/4Gi", 550, 1300), HPA: 65, Deployer: Helm},
		{Name: "crawler", Replicas: 2, Containers: App("2/6Gi", "2/6Gi", 650, 2500), Deployer: Helm, Env: java("-Xmx4g")},
		{Name: "suggest", Replicas: 3, Containers: App("500m/1Gi", "500m/1Gi", 80, 250), Deployer: Helm},
		{Name: "index", Kind: StatefulSet, Replicas: 3, Containers: App("2/16Gi", "2/16Gi", 700, 10000), Pool: Data, Deployer: Helm, Env: java("-Xms8g -Xmx8g")},
		{Name: "console", Containers: App("1/2Gi", "1/2Gi", 50, 600), Deployer: Helm},
		{Name: "rebuild", Kind: CronJob, Containers: App("2/4Gi", "2/4Gi", 600, 900), Deployer: Helm},
	}
}

func streams() []Workload {
	return []Workload{
		{Name: "broker", Kind: Pods, Owner: strimziPodSet, Replicas: 3, Containers: App("2/16Gi", "/16Gi", 500, 6000), Pool: Data, Env: java("-Xms4g -Xmx4g")},
		{Name: "postgres", Kind: Pods, Owner: postgresCluster, Replicas: 3, Containers: App("2/16Gi", "2/16Gi", 450, 5000), Pool: Data},
		{Name: "kafka-operator", Containers: App("200m/384Mi", "1/384Mi", 30, 300), Deployer: Helm, Team: "infra"},
		{Name: "database-operator", Containers: App("100m/200Mi", "100m/200Mi", 10, 60), Deployer: Helm, Team: "infra"},
		{Name: "connectors", Replicas: 2, Containers: App("2/4Gi", "/4Gi", 300, 1200), Deployer: Helm, Env: java("-Xms256m -Xmx3g")},
		{Name: "jobs-planner", Containers: App("1/2Gi", "", 400, 700), Deployer: Helm},
		{Name: "jobs-ui", Containers: App("1/2Gi", "", 50, 1100), Deployer: Helm},
		{Name: "jobs-runner", Kind: StatefulSet, Replicas: 2, Containers: App("2/8Gi", "/8Gi", 500, 2200), Deployer: Helm},
		{Name: "dump", Kind: CronJob, Containers: App("2/8Gi", "", 500, 1200)},
	}
}

func models() []Workload {
	return []Workload{
		{Name: "inference", Containers: App("6/24Gi", "6/24Gi", 1100, 7000), Pool: GPU, Deployer: ArgoCD},
		{Name: "features", Replicas: 2, Containers: App("2/6Gi", "", 350, 1800), Deployer: ArgoCD},
		{Name: "experiments", Containers: App("1/2Gi", "", 20, 400), Deployer: Helm},
		{Name: "scratchpad", Kind: StatefulSet, Owner: notebook, Containers: App("2/8Gi", "4/8Gi", 4, 350)},
	}
}

func monitoring() []Workload {
	reloader := Container{Name: "reloader", Requests: "200m/50Mi", Limits: "200m/50Mi", Millicores: 2, Mebibytes: 20}
	return []Workload{
		{Name: "metrics", Kind: StatefulSet, Owner: prometheus, Replicas: 2, Containers: append(App("2/12Gi", "/12Gi", 600, 5500), reloader)},
		{Name: "alerts", Kind: StatefulSet, Owner: alertmanager, Replicas: 2, Containers: App("/200Mi", "", 4, 40)},
		{Name: "dashboards", Containers: App("", "", 40, 250), Deployer: Helm},
		{Name: "object-exporter", Containers: App("", "", 10, 90), Deployer: Helm},
		{Name: "host-exporter", Kind: DaemonSet, Containers: App("100m/180Mi", "250m/180Mi", 15, 25), Deployer: Helm},
		{Name: "log-shipper", Kind: DaemonSet, Containers: App("200m/256Mi", "/512Mi", 40, 90), Deployer: Helm, BusyOn: Data},
	}
}

func edge() []Workload {
	return []Workload{
		{Name: "ingress", Replicas: 3, Containers: App("1/1Gi", "", 350, 350), HPA: 50, Deployer: Helm},
		{Name: "mesh-control", Replicas: 2, Containers: App("500m/2Gi", "", 50, 300), HPA: 80, Deployer: Helm},
		{Name: "certificates", Containers: App("", "", 5, 70), Deployer: Helm},
		{Name: "sync-controller", Kind: StatefulSet, Containers: App("1/2Gi", "2/2Gi", 300, 1100), Deployer: Helm},
		{Name: "sync-renderer", Replicas: 2, Containers: App("500m/1Gi", "500m/1Gi", 50, 200), Deployer: Helm},
		{Name: "login", Replicas: 2, Containers: App("1/2Gi", "1/2Gi", 60, 900), Deployer: Helm, Env: java("-XX:MaxRAMPercentage=70")},
	}
}

func system() []Workload {
	return []Workload{
		{Name: "dns", Replicas: 2, Containers: App("100m/70Mi", "/170Mi", 20, 30)},
		{Name: "cni", Kind: DaemonSet, Containers: App("25m/", "", 4, 60)},
	}
}
