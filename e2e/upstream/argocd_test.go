//go:build linux && upstream && operators

package upstream

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

// argo is Argo CD's application controller and repo server, with a checkout as its Git repository.
type argo struct {
	kit.Checkout
	e *kit.Env
	// messages are those that the syncs have had.
	messages []string
}

const application = "Application/argocd/installer"

func startArgo(e *kit.Env) *argo {
	a := &argo{Checkout: e.Checkout("installer-system"), e: e}
	e.Kubectl("apply", "--server-side", "-f", kit.Bin("argocd/crds/application-crd.yaml"), "-f", kit.Bin("argocd/crds/appproject-crd.yaml")).Exits(0)
	awaitCRDs(e)
	e.Create("{apiVersion: v1, kind: Namespace, metadata: {name: argocd}}")
	const metadata = "namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}"
	e.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, " + metadata + "}}")
	e.Create("{apiVersion: v1, kind: Secret, metadata: {name: argocd-secret, " + metadata + "}, stringData: {server.secretkey: test}}")
	e.Create(`{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default, namespace: argocd},
		spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], clusterResourceWhitelist: [{group: "*", kind: "*"}]}}`)
	a.start("redis-server", "--bind", "127.0.0.1", "--save", "")
	a.awaitPort("6379")
	a.start("argocd-repo-server", "--redis=127.0.0.1:6379", "--address=127.0.0.1")
	a.awaitPort("8081")
	a.start("argocd-application-controller", "--redis=127.0.0.1:6379", "--repo-server=127.0.0.1:8081", "--namespace=argocd")
	// It serves its metrics once it knows the project. An Application that is there sooner is taken to have none.
	a.awaitPort("8082")
	a.git("init", "--initial-branch=main")
	return a
}

// start runs a part in the cluster's network, since the controller listens on every address.
func (a *argo) start(part string, args ...string) {
	program := kit.Bin("argocd/argocd")
	if part == "redis-server" {
		program = kit.Bin("argocd/" + part)
	}
	line, kubeconfig := a.e.Cluster.Inside(program, args...)
	command := a.e.Command(line[0], line[1:]...)
	scratch := a.e.TempDir()
	command.Env = append(command.Env, "KUBECONFIG="+kubeconfig, "ARGOCD_BINARY_NAME="+part, "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false",
		"TMPDIR="+scratch, "ARGOCD_PLUGINSOCKFILEPATH="+scratch, "ARGOCD_LOG_LEVEL=warn", "PATH="+kit.Bin("argocd")+":"+kit.Bin("")+":"+os.Getenv("PATH"))
	command.Dir = scratch
	a.e.Launch(command)
}

// awaitPort keeps a part from starting before one that it calls, which would fail the first sync.
func (a *argo) awaitPort(port string) {
	line, _ := a.e.Cluster.Inside("bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/"+port)
	a.e.Eventually("a part listens on port "+port, func() bool { return a.e.Command(line[0], line[1:]...).Run() == nil })
}

func (a *argo) git(args ...string) string {
	own := []string{"-C", a.Dir, "-c", "user.name=test", "-c", "user.email=test@example.test"}
	return strings.TrimSpace(a.e.Launch(a.e.Command("git", append(own, args...)...)).Exits(0).Stdout())
}

// commit returns the new revision.
func (a *argo) commit() string {
	a.git("add", "--all")
	a.git("commit", "--message=change")
	return a.git("rev-parse", "HEAD")
}

// follow creates the shipped Application for a path, after any further replacements in its text.
func (a *argo) follow(path string, replacements ...string) {
	replacements = append(replacements, "https://git.example.com/platform.git", "file://"+a.Dir, "deploy/argocd/example ", path+" ")
	a.e.Create(strings.NewReplacer(replacements...).Replace(read(a.e, a.Path("deploy/argocd/application.yaml"))))
}

// reaches waits until a sync of the revision has ended, and the Application has the health.
func (a *argo) reaches(revision, health string) {
	a.e.Helper()
	defer func() {
		if a.e.Failed() {
			a.e.Log(a.e.Field(application, "status"))
		}
	}()
	a.e.Patch(application, "metadata: {annotations: {argocd.argoproj.io/refresh: hard}}")
	a.e.Within(3*time.Minute, "the Application is "+health, func() bool {
		if message := a.e.Field(application, "status", "operationState", "message"); !slices.Contains(a.messages, message) {
			a.messages = append(a.messages, message)
		}
		return a.e.Field(application, "status", "operationState", "syncResult", "revision") == revision &&
			a.e.Field(application, "status", "operationState", "phase") != "Running" &&
			a.e.Field(application, "metadata", "annotations", "argocd.argoproj.io/refresh") == "" &&
			a.e.Field(application, "status", "health", "status") == health
	})
}

const (
	sampleSettings = "ConfigMap/sample/settings"
	goodWidget     = "{apiVersion: sample.test/v1, kind: Widget, metadata: {name: hello, namespace: default}, spec: {size: 1}}"
)

func TestOperatorArgoRunsTheJob(t *testing.T) {
	e := begin(t)
	a, sample := startArgo(e), e.Sample()
	ship := func(colour string) string {
		a.Configure("job", e.Name, sample.Setting("colour", colour).YAML(), "")
		return a.commit()
	}
	revision := ship("blue")
	a.follow("deploy/argocd")
	a.reaches(revision, "Healthy")
	e.Check(e.Try(goodWidget, "All"))

	a.reaches(ship("red"), "Healthy")
	a.reaches(ship("plaid"), "Degraded")
	e.Contains(a.Log(), "denied the request")
	kit.Equal(e, "after the failure", e.Field(sampleSettings, "data", "colour"), "red")

	a.reaches(ship("blue"), "Healthy")
	e.Eventually("a config that has run before runs again", func() bool { return e.Field(sampleSettings, "data", "colour") == "blue" })

	// Like a new image, this changes the Job and not its name.
	e.Delete("ConfigMap/sample/logging")
	a.Replace("deploy/job/job.yaml", "args: [apply,", "args: [apply, --timeout=4m,")
	a.reaches(a.commit(), "Healthy")
	e.Eventually("the changed Job has run", func() bool { return e.Find("ConfigMap/sample/logging") != nil })
}

func TestOperatorArgoDeploysTheDaemonBeforeItsDependants(t *testing.T) {
	e := begin(t)
	a, sample := startArgo(e), e.Sample()
	a.Configure("daemon", e.Name, sample.YAML(), "")
	head, _, _ := strings.Cut(read(e, a.Path("deploy/argocd/example/task.yaml")), "spec:")
	a.Write("deploy/argocd/example/task.yaml", e.Expand(strings.NewReplacer("tekton.dev", "sample.test", "Task", "Widget").Replace(head))+"spec: {size: 1}")
	revision := a.commit()
	a.follow("deploy/argocd/example")
	a.reaches(revision, "Healthy")
	e.Lacks(strings.Join(a.messages, "\n"), "Retrying")
	e.Get("Widget/default/hello")
}

func TestOperatorArgoHandsOver(t *testing.T) {
	e := begin(t)
	a, chart := startArgo(e), e.SampleChart()
	e.Check(os.CopyFS(a.Path("chart"), os.DirFS(chart.Dir)))
	revision := a.commit()
	e.Create("{apiVersion: v1, kind: Namespace, metadata: {name: sample}}")
	// The chart makes a new certificate at each rendering, so it is synced only once.
	a.follow("chart", "targetRevision: main", e.Expand("targetRevision: main\n    helm: {releaseName: sample, valuesObject: {colour: red}}"),
		"destination:", e.Expand("destination:\n    namespace: sample"), "automated: {prune: true, selfHeal: true}", "")
	e.Patch(application, "operation: {sync: {syncOptions: [ServerSideApply=true]}}")
	a.reaches(revision, "Healthy")
	pods := e.PodNames("sample")

	chart.Run("apply", "--adopt").Exits(2, "values that were given to Argo CD", "colour: red")
	e.Installer("import", "--to", e.TempDir()).Exits(0, "Argo CD", "fill in the address of its chart")
	chart = chart.Set("colour=red")
	chart.Run("plan").Exits(0, "still-managed", "Argo CD application installer")

	for _, line := range strings.Split(read(e, kit.Root()+"/docs/adoption.md"), "\n") {
		if arguments, isStep := strings.CutPrefix(line, "kubectl "); isStep && strings.Contains(line, "application APP") {
			e.Kubectl(strings.Fields(strings.NewReplacer("APP", "installer", "'", "").Replace(arguments))...).Exits(0)
		}
	}
	e.Absent(application)
	e.Lacks(chart.Run("apply", "--adopt").Exits(0, "adopt").Output(), "still-managed", "-install ")
	kit.Equal(e, "pods", e.PodNames("sample"), pods)
	kit.Equal(e, "the value", e.Field(sampleSettings, "data", "colour"), "red")
	chart.Apply("nothing to do")
}

func TestOperatorArgoIsUnblockedByTheWatchdog(t *testing.T) {
	e := begin(t)
	a := startArgo(e)
	a.Write("release/all.yaml", e.Sample().YAML())
	revision := a.commit()
	a.follow("release", ", selfHeal: true", "")
	a.reaches(revision, "Healthy")
	e.Eventually("the webhook answers", func() bool {
		err := e.Try(strings.Replace(goodWidget, "size: 1", "size: 0", 1), "All")
		return err != nil && strings.Contains(err.Error(), "denied")
	})
	a.Replace("deploy/watchdog/watchdog.yaml", `"--listen=:8080"`, `"--listen=:8080", --after=20s, --interval=2s`)
	a.Apply("watchdog")
	e.Eventually("it has a copy", func() bool { return len(e.List("Secret/installer-system/")) > 0 })

	e.StopPods("sample", "webhook", "app=webhook")
	e.Delete(sampleSettings)
	e.Patch("Deployment/sample/webhook", "spec: {replicas: 1}")
	e.Patch(application, "operation: {sync: {syncOptions: [ServerSideApply=true]}}")
	e.Eventually("Argo CD is refused", func() bool {
		return strings.Contains(e.Field(application, "status", "operationState", "message"), "failed calling webhook")
	})
	e.Within(2*time.Minute, "the watchdog cures it", func() bool { return strings.Contains(a.Log(), `"reason":"Repaired"`) })
	e.Patch(application, "operation: {sync: {syncOptions: [ServerSideApply=true]}}")
	e.Eventually("a sync succeeds", func() bool { return e.Field(application, "status", "operationState", "phase") == "Succeeded" })
	a.reaches(revision, "Healthy")
}
