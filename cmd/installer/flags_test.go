package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
)

// sensitiveChart has something for each flag to change. Its first form cannot follow its second without several of them.
const sensitiveChart = `
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.NAME.test}, spec: {group: NAME.test, scope: Namespaced,
  names: {kind: Thing, plural: things}, versions: [{name: v1, served: true, storage: {{ not .Values.second }}, schema: {openAPIV3Schema: {type: object}}},
  {name: {{ if .Values.second }}v2{{ else }}v3{{ end }}, served: true, storage: {{ not (not .Values.second) }}, schema: {openAPIV3Schema: {type: object}}}]}}
{{ if .Values.second }}{{ range until 12 }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: more-{{ . }} }}
{{ end }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: farewell, annotations: {helm.sh/hook: post-delete}}}
{{ else }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}, data: {a: shipped}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: apart, namespace: NAME-b}}
{{ end }}{{ if .Values.server }}
{{ $all := list .Release.Name .Release.Namespace .Values.a .Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "a.test/v1") }}
{{ $sum := toJson $all | sha256sum | trunc 8 }}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: server-{{ $sum }} }, spec: {selector: {matchLabels: {app: server}},
  template: {metadata: {labels: {app: server}}, spec: {containers: [{name: a, image: "images.test/a:{{ $sum }}"}]}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: role, namespace: absent-{{ $sum }} }}
---
{apiVersion: v1, kind: Service, metadata: {name: server}, spec: {selector: {app: server}, ports: [{port: 443}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: NAME}, webhooks: [{name: NAME.guard.test,
  admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: {{ .Release.Namespace }}, name: server}},
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}]}
{{ end }}`

const sensitiveCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ones.NAME.test, annotations: {image: "images.test/crd:1"}},
  spec: {group: NAME.test, scope: Namespaced, names: {kind: One, plural: ones}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`

// uses has a line for each way to use a command.
var uses = map[string][]string{
	"plan": {"SOURCES"}, "apply": {"SOURCES"}, "run": {"-c absent.yaml --listen 127.0.0.1:0"},
	"doctor": {"SOURCES", "SOURCES --offline", ""}, "repair": {"SOURCES", "app", ""},
	"render": {"SOURCES"}, "images": {"SOURCES"}, "rbac": {"SOURCES"},
	"mirror": {"-f URL copy"}, "pin": {"-c remote.yaml --check"},
	"status": {"", "app"}, "history": {"app"}, "rollback": {"app"}, "uninstall": {"app", "app --dry-run"},
	"watchdog": {"--listen nowhere"}, "import": {"--to copy"},
	"version": {""}, "completion": {"bash"},
}

// values are chosen to change something. A flag that is not listed takes none.
var values = map[string]string{
	"filename": "URL.too", "config": "absent.yaml", "name": "other", "namespace": "other", "release-name": "other", "state-namespace": "other",
	"repo": "URL", "chart-version": "9", "values": "URL.values", "set": "a=b", "set-json": "a=1", "set-file": "a=remote.yaml", "to": "other",
	"set-string": "a=b", "regenerate": "a:b", "mirror": "absent",
	"kube-version": "1.99.0", "api-versions": "a.test/v1", "output": "json", "timeout": "1ms", "kubeconfig": "other.kubeconfig", "context": "other",
	"strategy": "replace", "skip-check": "unknown", "max-object-size": "1", "plan": "absent.json", "service-account": "other",
	"webhook": "other.test", "listen": "nowhere", "interval": "1ms", "after": "1ms", "as": "other", "out": "written", "termination-log": "written",
}

// instead has the line to compare with, where the command's own gives the flag nothing to act on.
var instead = map[string]string{
	"plan --out": "SECOND", "plan --exit-code": "SECOND -f URL.too", "plan --diff": "SECOND --strategy replace --set second=false",
	"pin --check": "-c remote.yaml -c -", "doctor --offline": "SOURCES", "repair --dry-run": "SOURCES",
	"repair --create-namespace": "SOURCES", "repair --mirror": "SOURCES", "doctor --max-object-size": "SOURCES",
	"repair --high-availability": "SOURCES --dry-run", "mirror --chart-version": "-f app --repo URL copy",
	"uninstall --yes": "app --purge", "uninstall --dry-run": "app", "uninstall --no-hooks": "app --dry-run",
	"doctor --skip-crds": "SOURCES --offline --max-object-size 1", "repair --skip-crds": "SOURCES --dry-run",
	"uninstall --diff": "app", "uninstall --verbose": "app", "plan --verbose": "SOURCES -o json",
	"uninstall --purge": "app --dry-run",
}

const watchdogTests, importTests = "cmd/installer/watchdog_test.go", "cmd/installer/import_test.go"

// shownElsewhere are the flags whose effect takes an outage or a failed run, with the file of the test that has one.
var shownElsewhere = map[string]string{
	"apply --rollback-on-failure": "e2e/history_test.go", "repair --yes": "cmd/installer/oncall_test.go",
	"watchdog --as": watchdogTests, "watchdog --dry-run": watchdogTests, "watchdog --listen": watchdogTests,
	"watchdog --state-namespace": watchdogTests, "watchdog --timeout": watchdogTests,
	"import --namespace": importTests, "import --state-namespace": importTests,
}

// daemonsOwn are the flags of run that are not apply's. A daemon takes seconds to act on a source, so for the others
// a test of package load shows that it makes the same requests as apply.
var daemonsOwn = []string{"listen", "interval", "force", "output", "termination-log", "kubeconfig", "context"}

// sensitive is a cluster on which commands can be compared, since none of them gets a write through.
type sensitive struct {
	*guarded
	texts *strings.Replacer
	// hasTimeout is whether the command that runs was given --timeout.
	hasTimeout atomic.Bool
}

// outlastTimeout holds a request until a command with --timeout gives it up. On a busy machine, a prompt reply can come before the timer fires.
func (s *sensitive) outlastTimeout(r *http.Request) {
	if s.hasTimeout.Load() {
		select {
		case <-r.Context().Done():
		case <-time.After(time.Second):
		}
	}
}

func newSensitive(t *testing.T) *sensitive {
	s := &sensitive{guarded: newPlain(t)}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.outlastTimeout(r)
		switch {
		case strings.HasSuffix(r.URL.Path, ".values"):
			_, _ = io.WriteString(w, "a: b")
		case strings.HasSuffix(r.URL.Path, "index.yaml"):
			_, _ = io.WriteString(w, "{apiVersion: v1, entries: {app: [{apiVersion: v2, name: app, version: 1.0.0, urls: [app.tgz]}]}}")
		default:
			_, _ = fmt.Fprintf(w, "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}", path.Base(r.URL.Path))
		}
	}))
	t.Cleanup(site.Close)
	address := site.URL + "/remote.yaml"
	const chart = "-f chart --name app -f "
	s.texts = strings.NewReplacer("SOURCES", chart+address+" --set server=true", "SECOND", chart+address+" --set second=true", "URL", address)
	s.writeNamed()
	w := workstation{t}
	w.write("chart/templates/all.yaml", "%s", strings.ReplaceAll(sensitiveChart, "NAME", s.Name))
	w.write("chart/crds/one.yaml", "%s", strings.ReplaceAll(sensitiveCRD, "NAME", s.Name))
	w.write("remote.yaml", "{apiVersion: staged-installer/v1, kind: Installation, releases: [{name: a, sources: [{ref: %q}]}]}", address)

	stop := s.RunControllers(s.Name + "-b")
	s.run(0, "apply -n NAME --create-namespace "+chart+address)
	s.run(0, s.texts.Replace("apply SECOND"))
	theirs := s.Object(configMap("theirs", "data: {a: mine}"))
	theirs.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "operator.test/v1", Kind: "Install", Name: "app", UID: "1", Controller: new(true)}})
	s.Check(s.Client.Create(t.Context(), theirs, client.FieldOwner("kubectl-create")))
	apart := s.Object(`{apiVersion: v1, kind: Namespace, metadata: {name: NAME-b}}`)
	s.Check(s.Client.Delete(t.Context(), apart))
	s.Eventually("the namespace is gone", func() bool { return s.Live(apart) == nil })
	stop()
	return s
}

// connect writes a kubeconfig that has a second context, and another whose first context is that one.
// Each command has its own proxy, since a request that it has given up on may arrive during the next.
func (s *sensitive) connect() (requests func() []string) {
	var mu sync.Mutex
	seen := map[string]bool{}
	file := s.Kubeconfig(s.Proxy(s.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		if !r.URL.Query().Has("watch") && !strings.Contains(r.URL.Path, "/leases") {
			seen[r.Method+" "+r.URL.Path+" "+r.Header.Get("Impersonate-User")] = true
		}
		mu.Unlock()
		s.outlastTimeout(r)
		if apiserver.IsWrite(r) && !strings.Contains(r.URL.Path, "/leases") {
			http.Error(w, "no writes", http.StatusBadRequest)
		} else {
			next.ServeHTTP(w, r)
		}
	}))
	config, err := clientcmd.LoadFromFile(file)
	s.Check(err)
	first := config.Contexts[config.CurrentContext]
	first.Namespace, config.Contexts["other"] = s.Name, first.DeepCopy()
	config.Contexts["other"].Namespace, config.Contexts["other"].Cluster = "other", "absent"
	s.Check(clientcmd.WriteToFile(*config, file))
	config.Clusters["absent"] = config.Clusters[first.Cluster].DeepCopy()
	config.Clusters["absent"].Server, config.CurrentContext = "::", "other"
	s.Check(clientcmd.WriteToFile(*config, "other.kubeconfig"))
	s.Setenv("KUBECONFIG", file)
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Sorted(maps.Keys(seen))
	}
}

// untilFailure ends a daemon at its first failure, and keeps only that line.
type untilFailure struct {
	once sync.Once
	line string
	stop func()
}

func (u *untilFailure) Write(line []byte) (int, error) {
	if strings.Contains(strings.ToLower(string(line)), "error") {
		u.once.Do(func() { u.line = string(line); u.stop() })
	}
	return len(line), nil
}

var (
	times = regexp.MustCompile(`"time":"[^"]*"|[\d.]+m?s\b|"seconds": ?[\d.e-]+|127\.0\.0\.1:\d+`)
	// Other tests leave kinds behind, and a daemon's requests after its first failure are a matter of timing.
	ofInterest = regexp.MustCompile(`selfsubjectreviews|/secrets| other$`)
)

// trace returns all that can be seen of a command.
func (s *sensitive) trace(line string) string {
	s.hasTimeout.Store(strings.Contains(line, " --timeout "))
	requests := s.connect()
	ctx, stop := context.WithCancel(s.Context())
	defer stop()
	var stdout, stderr strings.Builder
	daemon := &untilFailure{stop: stop}
	var progress io.Writer = &stderr
	if strings.HasPrefix(line, "run ") {
		progress = daemon
	}
	code := newApp(strings.NewReader(""), &stdout, progress).execute(ctx, strings.Fields(s.texts.Replace(line)))
	copied, _ := filepath.Glob("copy/*/*")
	s.Check(os.RemoveAll("copy"))
	seen := []string{fmt.Sprint("exit ", code, ", a file: ", os.Remove("written") == nil, copied), stdout.String(), stderr.String(), daemon.line}
	for _, request := range requests() {
		if ofInterest.MatchString(request) && daemon.line == "" {
			seen = append(seen, request)
		}
	}
	return times.ReplaceAllString(strings.Join(seen, "\n"), "")
}

// eachFlag leaves out kubectl's login flags but for --as, which stands for them all.
func eachFlag(visit func(command *cobra.Command, flag *pflag.Flag)) {
	root := newApp(nil, nil, nil).rootCommand()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		command.Flags().AddFlagSet(root.PersistentFlags())
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden || flag.Name == "as" {
				visit(command, flag)
			}
		})
	}
}

func TestEveryFlagOfEveryCommandHasAnEffectOrIsRefused(t *testing.T) {
	s, plain := newSensitive(t), map[string]string{}
	eachFlag(func(command *cobra.Command, flag *pflag.Flag) {
		name, lines := command.Name()+" --"+flag.Name, uses[command.Name()]
		if file := shownElsewhere[name]; file != "" {
			text, err := os.ReadFile(filepath.Join(s.testdata, "../../..", file))
			if err != nil || !regexp.MustCompile("(?i)"+strings.ReplaceAll(flag.Name, "-", "-?")).Match(text) {
				t.Errorf("%s does not show %s (%v)", file, name, err)
			}
			return
		} else if command.Name() == "run" && !slices.Contains(daemonsOwn, flag.Name) {
			return
		} else if other, has := instead[name]; has {
			lines = []string{other}
		} else if flag.Name == "termination-log" {
			lines = []string{lines[0] + " -o wrong"}
		}
		for _, line := range lines {
			line = command.Name() + " " + line
			if plain[line] == "" {
				if plain[line] = s.trace(line); plain[line] != s.trace(line) {
					t.Fatalf("installer %s is not repeatable:\n%s\nand then\n%s", line, plain[line], s.trace(line))
				}
			}
			// The flag takes the place of the line's own, or it would only be refused as a repeat.
			with := line
			if own := map[string]string{"name": "--name app", "listen": "--listen 127.0.0.1:0"}[flag.Name]; own != "" {
				with = strings.Replace(s.texts.Replace(line), own, "", 1)
			}
			if with += " --" + flag.Name + " " + values[flag.Name]; s.trace(with) == plain[line] {
				t.Errorf("installer %s ignores the last flag", with)
			}
		}
	})
}

func TestFlagWithTwoValuesIsRefused(t *testing.T) {
	w := newWorkstation(t)
	eachFlag(func(command *cobra.Command, flag *pflag.Flag) {
		first, second := "=true", "=false"
		if _, repeatable := flag.Value.(pflag.SliceValue); repeatable {
			return
		} else if flag.NoOptDefVal == "" {
			first, second = "="+cmp.Or(map[string]string{"strategy": "replace"}[flag.Name], "1s"), "="+cmp.Or(map[string]string{"strategy": "in-place"}[flag.Name], "2s")
		}
		argument := map[string]string{"history": " a", "mirror": " a", "completion": " bash"}[command.Name()]
		w.expect(2, command.Name()+argument+" --"+flag.Name+first+" --"+flag.Name+second, "--"+flag.Name+" is given twice")
	})
	w.expect(2, "status -n a --namespace b", "--namespace is given twice")
	w.expect(0, "version -o json --output=json")
}
