//go:build linux

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestWebhookThatNeverComesUpBlocksNobody(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		vary  func(kit.Release) kit.Release
		cause []string
	}{
		"no image": {func(r kit.Release) kit.Release {
			return r.Container("image: 'images.test/none:1', imagePullPolicy: Never")
		},
			[]string{"no endpoints", "ErrImageNeverPull", "last warning"}},
		"crash": {func(r kit.Release) kit.Release { return r.Setting("crash", `"boom\e[2J"`) },
			[]string{"exited with 1", `as the settings say: boom\x1b[2J`}},
		"refused": {func(r kit.Release) kit.Release { return r.Switch("LISTEN_AFTER", "1h") },
			[]string{"refused: ", "nothing listens on their port 8443"}},
		"timeout": {func(r kit.Release) kit.Release { return r.Switch("HANG", "always") },
			[]string{"timeout: ", "firewall", "TCP port 8443"}},
		"certificate": {func(r kit.Release) kit.Release { return r.Patch("ClusterRole/sample-webhook", "rules: []") },
			[]string{"certificate: ", "caBundle"}},
	} {
		t.Run(name, func(t *testing.T) {
			e, sample := begin(t)
			release := withShippedRules(sample)
			run := test.vary(release).Run("apply", "--timeout", "20s").Exits(1, append(test.cause, "timed out after 20s", "dormant")...)
			e.Lacks(run.Output(), "\x1b")
			e.Check(e.Try(badConfigMap, "All"))
			e.Check(e.Try(badWidget, "All"))
			kit.Equal(e, "dormant webhooks", len(e.Gates("sample")), 3)

			release.Apply("arm")
			settled(e, release)
		})
	}
}

func TestSameCommandArmsWhatATimeoutLeftDormant(t *testing.T) {
	e, sample := begin(t)
	slow := sample.Switch("LISTEN_AFTER", "15s")
	slow.Run("apply", "--timeout", "10s").Exits(1, "dormant")
	e.Installer("status", e.Name).Exits(3, "left dormant", "timed out")
	slow.Apply("arm")
	settled(e, slow)
}

func TestAnothersDeadWebhookIsNamedAndLeftAlone(t *testing.T) {
	e, sample := begin(t)
	const foreign = "ValidatingWebhookConfiguration/policy.sample.test"
	e.Create(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: policy.sample.test, labels: {staged-installer/release: policies}}
webhooks:
- name: policy.sample.test
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: gone, namespace: default}}
  objectSelector: {matchLabels: {app.kubernetes.io/part-of: sample}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]`)
	version := e.Get(foreign).GetResourceVersion()
	sample.Run("plan").Exits(0, "webhook-unreachable", "webhook policy.sample.test of release policies")
	sample.Run("apply", "--timeout", "10s").Exits(1, foreign, "release policies", "left untouched", "installer repair policies")
	kit.Equal(e, "its resourceVersion", e.Get(foreign).GetResourceVersion(), version)

	run := sample.Run("apply").Prints("failed calling webhook")
	e.Delete(foreign)
	run.Exits(0)
}

// This test runs alone: a broken APIService stops the cluster from deleting any Namespace.
func TestBrokenAPIServiceDoesNoHarm(t *testing.T) {
	e := kit.New(t, shared)
	const broken = "APIService/v1.broken.test"
	e.Create(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.broken.test},
		spec: {group: broken.test, version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {name: gone, namespace: default}}}`)
	defer e.Delete(broken)
	e.Eventually("discovery fails", func() bool {
		_, _, err := e.Typed.ServerGroupsAndResources()
		return contains(err, "broken.test")
	})
	sample := e.Sample()
	sample.Apply()
	settled(e, sample)
}

func TestErrorsThatCannotHealAreNotRetried(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ object, cause string }{
		"invalid":       {`{apiVersion: v1, kind: Service, metadata: {name: bad, namespace: sample}, spec: {ports: [{port: 99999}]}}`, "must be between 1 and 65535"},
		"unknown field": {`{apiVersion: v1, kind: Service, metadata: {name: bad, namespace: sample}, spec: {portz: []}}`, "field not declared in schema"},
		"forbidden":     {`{apiVersion: v1, kind: Pod, metadata: {name: bad, namespace: sample}, spec: {serviceAccountName: webhook, containers: [{name: c, image: x}]}}`, "violates PodSecurity"},
	} {
		t.Run(name, func(t *testing.T) {
			e, sample := begin(t)
			writes := e.Writes(func() { sample.With(test.object).Run("apply", unchecked...).Exits(1, test.cause, "/sample/bad") })
			tries := slices.DeleteFunc(writes, func(r kit.Request) bool { return r.ObjectRef.Name != "bad" })
			kit.Equal(e, "tries", len(tries), 1)
		})
	}
}

func TestHugeFailureIsRecorded(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	run := sample.Setting("colour", strings.Repeat("x", 1_000_000)).Run("apply", unchecked...).Exits(1, "denied the request")
	if len(run.Output()) < 1_000_000 {
		t.Fatalf("the error has only %d bytes", len(run.Output()))
	}
	message := e.Installer("status", e.Name, "-o", "json").Exits(3).JSON().Releases[0].LastFailure.Message
	e.Contains(message, "denied the request", "[cut]")
}

func TestSecretValuesStayOutOfAllOutput(t *testing.T) {
	e, sample := begin(t)
	const old, sentinel, encoded = "previous-s3ntinel", "hunter2-s3ntinel", "aHVudGVyMi1zM250aW5lb"
	withSecret := func(value string) kit.Release {
		return sample.With("{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: sample}, stringData: {password: " + value + "}}")
	}
	kubectlInstall(e, withSecret(old))
	leaky := withSecret(sentinel).With(job("name: leak", "", "echo $0 the password is "+sentinel+"; exit 1"))
	for _, run := range []*kit.Run{
		leaky.Run("apply").Exits(2, "Secret/sample/login: data.password", "paths: [/data]"),
		leaky.Run("plan", "--diff", acceptLosses).Exits(0, "data.password", "***"),
		leaky.Run("plan", "--diff", acceptLosses, "-o", "json").Exits(0, "data.password"),
		leaky.Run("apply", acceptLosses).Exits(1, "the password is ***"),
		leaky.Run("apply", "-o", "json", acceptLosses).Exits(1, "the password is ***"),
		e.Installer("status", e.Name).Exits(3, "for its log: kubectl logs"),
		e.Installer("history", e.Name, "-o", "json").Exits(0),
	} {
		e.Lacks(run.Output(), "s3ntinel", encoded, "cHJldmlvdXM")
	}
	e.Lacks(e.Installer("status", e.Name).Exits(3).Output(), "the password is")
}

// unchecked lets a write that its dry-run refuses get as far as the run, as one does that could not be tried.
var unchecked = []string{"--skip-check", "invalid-object"}
