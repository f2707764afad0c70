// Package architecture_test enforces the import rule and the purity of the core.
package architecture_test

// layer is a package and those under it. The longest matching prefix counts. One
// that ends in /* stands for a layer for each directory there.
type layer struct {
	prefix string
	// pure code has no client, logger, metrics, files or clock.
	pure bool
}

// rows is the architecture: a package imports only from its own layer and from
// rows above it. Tests may import anything.
var rows = [][]layer{
	{{"charts", false}},
	{{"internal/size", true}, {"internal/version", false}, {"internal/heap", false}},
	{{"internal/text", true}, {"internal/yamltext", true}},
	{{"pkg/api", true}},
	{{"internal/verdict", true}},
	{{"internal/settings", true}, {"internal/trial", true}, {"internal/strain", true}},
	{{"internal/workload", true}},
	{{"internal/usage", true}, {"internal/permission", true}, {"internal/packing", true}, {"internal/nodeprice", true}},
	{{"internal/recommend", true}},
	{{"internal/shape", true}, {"internal/savings", true}, {"internal/sparse", true}, {"internal/snapshot", true}},
	{{"internal/timeline", true}, {"internal/ledger", true}},
	{{"internal/plan", true}},
	{{"internal/change", true}},
	// It comes before the gates and the goals, which know the settings.
	{{"internal/decide/safety", true}},
	{{"internal/gate", true}},
	{{"internal/goal", true}},
	{{"internal/advice", true}},
	// Each other part of decide is a layer of its own, so that none imports another.
	{{"internal/decide/*", true}},
	{{"internal/decide", true}},
	{{"internal/backtest", true}, {"internal/usagefile", true}},
	{{"internal/review", true}},
	{{"internal/edit", true}},
	{{"internal/engines", false}},
	{{"internal/proposal", true}, {"internal/checkout", false}},
	{{"internal/agentinfo", false}},
	{{"internal/source", false}},
	{{"internal/forge", false}},
	{{"internal/gather", false}},
	{{"internal/bundle", false}},
	{{"pkg/explain", false}},
	{{"pkg/doctor", false}},
	{{"pkg/agent/internal", false}},
	{{"pkg/cli/internal/ui", false}, {"pkg/cli/internal/manifest", false}},
	{{"pkg/cli/internal/session", false}, {"pkg/cli/internal/chart", false}},
	{{"pkg/cli/internal/page", false}, {"pkg/cli/internal/cmdline", false}, {"pkg/cli/internal/summary", false}},
	{{"pkg/cli/internal/selection", false}, {"pkg/cli/internal/render", false}},
	{{"pkg/cli/internal/spend", false}},
	{{"pkg/cli/internal/policyfile", false}, {"pkg/cli/internal/grouping", false}},
	{{"pkg/cli/internal/preview", false}, {"pkg/cli/internal/templates", false}},
	{{"pkg/cli/internal/survey", false}, {"pkg/cli/internal/whatif", false}},
	// The plugin's command families share a row, so that none imports another.
	{
		{"pkg/cli/internal/scan", false}, {"pkg/cli/internal/backtest", false}, {"pkg/cli/internal/setup", false},
		{"pkg/cli/internal/list", false}, {"pkg/cli/internal/diff", false}, {"pkg/cli/internal/explain", false},
		{"pkg/cli/internal/doctor", false}, {"pkg/cli/internal/steer", false}, {"pkg/cli/internal/check", false},
		{"pkg/cli/internal/nodes", false},
	},
	{{"pkg/cli/internal/command", false}},
	{{"pkg/agent", false}, {"pkg/cli", false}},
	{{"cmd", false}},
	{{"test", false}},
	{{"hack", false}},
}

// barred holds the imports that the rows would allow, and a layer must still do without.
var barred = map[string][]string{"internal/decide/safety": {"internal/settings"}}

// pureModules are the only imports from other modules that pure code may have.
var pureModules = []string{
	"k8s.io/api", "k8s.io/apimachinery", "k8s.io/component-helpers", "k8s.io/utils/ptr",
	"sigs.k8s.io/yaml", "sigs.k8s.io/kustomize/kyaml", "golang.org/x/text", "gomodules.xyz/jsonpatch",
	"github.com/mattn/go-runewidth", "github.com/clipperhouse/displaywidth",
}

// impureImports, and the packages under them, reach outside the process.
var impureImports = []string{
	"os", "syscall", "log", "expvar", "crypto/rand", "net/http", "net/rpc",
	"k8s.io/apimachinery/pkg/util/wait", "k8s.io/apimachinery/pkg/util/rand", "k8s.io/apimachinery/pkg/util/uuid",
}

// impureNames read the clock, the machine's zone, the terminal or the network.
var impureNames = map[string][]string{
	"time":                                 {"Now", "Since", "Until", "After", "AfterFunc", "Sleep", "Tick", "NewTicker", "NewTimer", "Local"},
	"fmt":                                  {"Print", "Printf", "Println"},
	"net":                                  {"Dial", "DialTimeout", "Dialer", "Listen", "LookupHost", "LookupIP", "Resolver", "DefaultResolver"},
	"k8s.io/apimachinery/pkg/apis/meta/v1": {"Now", "NowMicro"},
}
