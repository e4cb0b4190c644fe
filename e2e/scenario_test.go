//go:build linux

package e2e

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/internal/webhook"
)

// command starts the installer with further flags.
type command func(flags ...string) *kit.Run

// scenario is one kind of run, which the fault tests disturb and then compare with an undisturbed one.
type scenario struct {
	name    string
	prepare func(*kit.Env, kit.Release) command

	once   sync.Once
	writes int
	end    string
}

var scenarios = append([]*scenario{
	{name: "install", prepare: func(_ *kit.Env, r kit.Release) command { return applying(r) }},
	{name: "registering install", prepare: func(_ *kit.Env, r kit.Release) command { return applying(registering(r)) }},
	{name: "upgrade", prepare: func(e *kit.Env, r kit.Release) command {
		inUse(e, r)
		return applying(upgraded(r))
	}},
	{name: "replace", prepare: func(e *kit.Env, r kit.Release) command {
		inUse(e, r)
		return applying(upgraded(r), replace...)
	}},
	{name: "repair", prepare: func(e *kit.Env, r kit.Release) command {
		inUse(e, r)
		deadlock(e)
		return byName(e, "repair")
	}},
	{name: "chain repair", prepare: func(e *kit.Env, r kit.Release) command {
		kubectlInstall(e, r)
		use(e)
		stopAllPods([]*kit.Env{e}, guard{e, []string{rule(`"*"`, `"*/*"`, e)}})
		return func(flags ...string) *kit.Run { return repairFound(e, flags...) }
	}},
	{name: "rollback", prepare: func(e *kit.Env, r kit.Release) command {
		inUse(e, r)
		upgraded(r).Apply()
		return byName(e, "rollback")
	}},
	{name: "uninstall", prepare: func(e *kit.Env, r kit.Release) command {
		inUse(e, r)
		return byName(e, "uninstall")
	}},
}, slices.Concat(chartScenarios(), twinScenarios())...)

// twinScenarios has an install with a webhook that fails open, if every fault is tried.
func twinScenarios() []*scenario {
	if !everyFault {
		return nil
	}
	return []*scenario{{name: "twin install", prepare: func(_ *kit.Env, r kit.Release) command {
		return applying(withShippedRules(r).Patch(mutateHook, "webhooks: [{name: defaults.sample.test, failurePolicy: Ignore}]"))
	}}}
}

// chartScenarios has the upgrade alone unless every fault is tried: it has a hook, a kept password and a new CA.
func chartScenarios() []*scenario {
	applying := func(c kit.Chart) command { return func(flags ...string) *kit.Run { return c.Run("apply", flags...) } }
	inUse := func(e *kit.Env) kit.Chart {
		chart := e.SampleChart()
		chart.Apply()
		use(e)
		return chart
	}
	upgraded := func(c kit.Chart) kit.Chart { return c.Set("colour=red").Set("certificate.authority=second") }
	all := []*scenario{
		{name: "chart upgrade", prepare: func(e *kit.Env, _ kit.Release) command { return applying(upgraded(inUse(e))) }},
		{name: "chart install", prepare: func(e *kit.Env, _ kit.Release) command { return applying(e.SampleChart()) }},
		{name: "chart rollback", prepare: func(e *kit.Env, _ kit.Release) command {
			upgraded(inUse(e)).Apply()
			return byName(e, "rollback")
		}},
		{name: "chart uninstall", prepare: func(e *kit.Env, _ kit.Release) command {
			inUse(e)
			return byName(e, "uninstall")
		}},
	}
	if everyFault {
		return all
	}
	return all[:1]
}

// is reports whether the scenario is that kind of run, of whichever release.
func (s *scenario) is(kind string) bool { return s.name == kind || strings.HasSuffix(s.name, " "+kind) }

func applying(r kit.Release, args ...string) command {
	return func(flags ...string) *kit.Run { return r.Run("apply", slices.Concat(args, flags)...) }
}

func byName(e *kit.Env, verb string) command {
	return func(flags ...string) *kit.Run {
		return e.Installer(append([]string{verb, e.Name, "--timeout", "90s"}, flags...)...)
	}
}

// inUse installs a release, and gives it a user's resource and a hand edit.
func inUse(e *kit.Env, r kit.Release) {
	e.Helper()
	r.Apply()
	use(e)
}

func use(e *kit.Env) {
	e.Helper()
	e.Create(widget("mine"))
	e.Patch(logging, "data: {level: edited}")
}

// upgraded has new pods, a value that only they accept, a changed webhook, and one object added and one dropped.
func upgraded(r kit.Release) kit.Release {
	return version2(r).Setting("colour", "teal").Patch(widgetHook, "webhooks: [{name: widgets.sample.test, timeoutSeconds: 4}]").
		With(configMap("added", "")).Without("ConfigMap/dropped")
}

// play sets the scene, lets disturb take the command to its end, and returns the end state.
func (s *scenario) play(t *testing.T, disturb func(*kit.Env, command)) string {
	e := kit.New(t, shared)
	start := s.prepare(e, e.Sample().With(configMap("dropped", "")))
	if s.is("install") {
		defer e.IntrudeOnceArmed(badConfigMap)()
		disturb(e, start)
		usable(e)
		return endState(e)
	}
	data := []string{"Widget/default/mine", widgetsCRD, "Namespace/sample"}
	uids := e.UIDs(data...)
	if s.is("uninstall") {
		disturb(e, start)
	} else {
		defer e.Intrude(badConfigMap)()
		defer e.Intrude(badWidget)()
		if e.Find(password) != nil {
			before := generated(e)[0]
			defer func() { kit.Equal(e, "the password is kept", generated(e)[0] == before, true) }()
		}
		disturb(e, start)
		usable(e)
		kit.Equal(e, "the hand edit", e.Field(logging, "data", "level"), "edited")
	}
	kit.Equal(e, "UIDs of the user's data", e.UIDs(data...), uids)
	return endState(e)
}

// measure plays the scenario undisturbed, once for all tests.
func (s *scenario) measure(t *testing.T) {
	s.once.Do(func() {
		s.end = s.play(t, func(e *kit.Env, start command) {
			e.KillAfter(func(*http.Request) bool {
				s.writes++
				return false
			}, start)
		})
	})
	if s.end == "" {
		t.Fatal("the undisturbed run failed")
	}
}

// endsTheSame fails the test unless a disturbed run leaves what an undisturbed one does.
func (s *scenario) endsTheSame(t *testing.T, disturb func(*kit.Env, command)) {
	s.measure(t)
	if difference := cmp.Diff(s.end, s.play(t, disturb)); difference != "" {
		t.Errorf("the end state differs (- undisturbed, + disturbed):\n%s", difference)
	}
}

// endState describes the release and its record, without what differs between any two installs.
func endState(e *kit.Env) string {
	var state strings.Builder
	for _, kind := range []string{"ConfigMap/sample/", "Secret/sample/", "Service/sample/", "ServiceAccount/sample/", "Role/sample/", "RoleBinding/sample/", "Deployment/sample/",
		"Job/sample/", "Namespace/", "CustomResourceDefinition/", "ClusterRole/", "ClusterRoleBinding/", "ValidatingWebhookConfiguration/", "MutatingWebhookConfiguration/"} {
		for _, o := range e.List(kind) {
			if strings.Contains(o.GetNamespace()+o.GetName()+o.GetLabels()[webhook.TwinOfLabel], e.Name) {
				state.WriteString(comparableForm(e, &o))
			}
		}
	}
	fmt.Fprintln(&state, "started Jobs:", startedJobs(e))
	fmt.Fprintln(&state, "state Secrets:", countState(e), "Lease:", e.Find(lease) != nil)
	if e.Find(record) != nil {
		fmt.Fprintln(&state, "history:", history(e))
		status := e.Installer("status", e.Name, "-o", "json").Exits(0).JSON().Releases[0]
		fmt.Fprintln(&state, "status:", status.Revision, status.Drift, status.Edits, status.Webhooks)
	}
	return strings.ReplaceAll(state.String(), e.Name, "sample")
}

func comparableForm(e *kit.Env, o *kit.Object) string {
	for _, path := range []string{"status", "metadata uid", "metadata resourceVersion", "metadata generation", "metadata creationTimestamp",
		"metadata managedFields", "spec clusterIP", "spec clusterIPs"} {
		unstructured.RemoveNestedField(o.Object, strings.Fields(path)...)
	}
	if data, _ := o.Object["data"].(map[string]any); o.GetKind() == "Secret" {
		o.Object["data"] = slices.Sorted(maps.Keys(data))
	}
	text, err := yaml.Marshal(o.Object)
	e.Check(err)
	return fromCertificate.ReplaceAllString(string(text), "$1: filled") + "---\n"
}

var fromCertificate = regexp.MustCompile(`(caBundle|staged-installer/certificate): \S+`)

// everyFault makes the fault tests try all that they can, not a sample.
var everyFault = os.Getenv("E2E_FAULTS") == "all"

// seeded returns random numbers that follow from the test's name and E2E_SEED.
func seeded(t *testing.T) *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(t.Name() + os.Getenv("E2E_SEED")))
	return rand.New(rand.NewPCG(hash.Sum64(), 0))
}
