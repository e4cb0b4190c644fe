package planner_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/util/cert"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
	"github.com/staged-installer/installer/manifests"
)

const (
	everyPhase     = "pre-install,post-install,pre-upgrade,post-upgrade"
	goesOnSuccess  = `helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"`
	staysUntilNext = `helm.sh/hook-delete-policy: before-hook-creation`
)

// helmHook returns a hook for Kind/name. Annotations and fields may be "".
func helmHook(kindAndName, phases, annotations, fields string) string {
	kind, name, _ := strings.Cut(kindAndName, "/")
	apiVersion := "v1"
	if kind == "Job" {
		apiVersion = "batch/v1"
	} else if strings.Contains(kind, "Role") {
		apiVersion = "rbac.authorization.k8s.io/v1"
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, annotations: {helm.sh/hook: %q, %s}}, %s}",
		apiVersion, kind, name, phases, annotations, fields)
}

// hookAccount returns hooks for an account that may write the resources, and the fields of a Job that uses it.
func hookAccount(name, resources string) (hooks, jobFields string) {
	return with(
		helmHook("ServiceAccount/"+name, everyPhase, goesOnSuccess, ""),
		helmHook("ClusterRole/"+name, everyPhase, goesOnSuccess, "rules: [{verbs: [create, update], resources: ["+resources+"]}]"),
		helmHook("ClusterRoleBinding/"+name, everyPhase, goesOnSuccess,
			"roleRef: {kind: ClusterRole, name: "+name+"}, subjects: [{kind: ServiceAccount, name: "+name+", namespace: sample}]"),
	), "spec: {template: {spec: {serviceAccountName: " + name + "}}}"
}

// hookSteps returns the steps on hooks in the order in which they run, for the kinds that are given or else for all.
func hookSteps(p *plan.Plan, kinds ...string) (lines []string) {
	for _, stage := range p.Stages {
		for _, step := range stage.Steps {
			if step.Hook != nil && (len(kinds) == 0 || slices.Contains(kinds, step.Object.Kind)) {
				lines = append(lines, fmt.Sprintf("%s %s %s/%s", stage.Name, step.Action, step.Object.Kind, step.Object.Name))
			}
		}
	}
	return lines
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("- want, + got:\n%s", difference)
	}
}

// hooksHaveRun is upgrade for a revision whose hooks have finished, and have gone if their policy says so.
func hooksHaveRun(t *testing.T, from, to string) scenario {
	input := upgrade(t, from, to)
	input.History.Attempted = input.History.Installed
	input.History.Hooks = &record.HookRun{Trigger: input.History.Installed, Event: object.OnInstall, ID: "first", Finished: true}
	for _, d := range fresh(t, from).Desired {
		if d.Hook {
			input.History.Inventory[d.Ref] = record.Entry{Ref: d.Ref}
		}
		if d.Hook && object.HasDeletePolicy(d.Object, object.HookSucceeded) {
			delete(input.Snapshot.Live, d.Ref)
		}
	}
	return input
}

func jobForEachPhase() (jobs []string) {
	for _, event := range []object.HookEvent{object.OnInstall, object.OnUpgrade, object.OnRollback, object.OnDelete} {
		jobs = append(jobs, helmHook("Job/"+event.Pre(), event.Pre(), "", ""), helmHook("Job/"+event.Post(), event.Post(), "", ""))
	}
	return append(jobs, helmHook("Pod/test", "test", "", ""), helmHook("Pod/old-test", "test-success", "", ""))
}

func TestWhichHooksRun(t *testing.T) {
	first, second := with(manifests.Sample, jobForEachPhase()...), with(version2, jobForEachPhase()...)
	pair := func(event string) []string {
		return []string{"pre-install run Job/pre-" + event, "post-install run Job/post-" + event}
	}
	withChart := func(inputs string) func(*scenario) {
		return func(in *scenario) {
			in.Release.Chart, in.History.Hooks.Trigger = &object.Chart{Inputs: inputs}, "old"
		}
	}
	for name, test := range map[string]struct {
		input  scenario
		change func(*scenario)
		want   []string
	}{
		"an install":                 {fresh(t, first), nil, pair("install")},
		"other content":              {hooksHaveRun(t, first, second), nil, pair("upgrade")},
		"a rollback":                 {hooksHaveRun(t, second, first), func(in *scenario) { in.RollsBack = true }, pair("rollback")},
		"a no-op":                    {hooksHaveRun(t, first, first), nil, nil},
		"a drift repair":             {hooksHaveRun(t, first, first), func(in *scenario) { delete(in.Snapshot.Live, settings) }, nil},
		"a lost hook":                {hooksHaveRun(t, first, first), func(in *scenario) { delete(in.Snapshot.Live, ref(object.Job, "pre-install")) }, nil},
		"another delete hook":        {hooksHaveRun(t, first, with(first, helmHook("Job/more", "pre-delete", "", ""))), nil, nil},
		"other values, same objects": {hooksHaveRun(t, first, first), withChart("new"), pair("upgrade")},
		"a renewed certificate":      {hooksHaveRun(t, first, second), withChart("old"), nil},
		"an install by kubectl":      {byKubectl(upgrade(t, first, first)), nil, nil},
		"an upgrade of that":         {byKubectl(upgrade(t, first, second)), nil, pair("upgrade")},
		"a first install that failed, with other content": {hooksHaveRun(t, first, second), func(in *scenario) {
			in.History.Installed, in.History.Hooks.Finished = "", false
		}, pair("install")},
		"a kill after the pre hook": {hooksHaveRun(t, first, first), func(in *scenario) {
			in.History.Hooks.Finished = false
			in.History.Hooks.Outcomes = []record.HookOutcome{
				{Phase: "pre-install", Object: ref(object.Job, "pre-install"), Succeeded: true},
				{Phase: "post-install", Object: ref(object.Job, "post-install")},
			}
		}, pair("install")[1:]},
	} {
		t.Run(name, func(t *testing.T) {
			if test.change != nil {
				test.change(&test.input)
			}
			p, _ := build(applying, test.input)
			wantLines(t, hookSteps(p), test.want...)
			if name == "a no-op" || name == "a lost hook" {
				wantLines(t, steps(p))
			}
		})
	}
}

func TestHooksThatWereRecordedAsOrdinaryObjects(t *testing.T) {
	hooks := []string{helmHook("Job/once", everyPhase, goesOnSuccess, ""), helmHook("ServiceAccount/once", everyPhase, goesOnSuccess, "")}
	first := with(manifests.Sample, hooks...)
	recorded := func(to string) scenario {
		input := upgrade(t, first, to)
		input.History.Attempted = input.History.Installed
		return input
	}
	if p, _ := wantSteps(t, recorded(first)); p.Stores {
		t.Error("the same content stores something")
	}

	killed := recorded(with(first, helmHook("Job/next", "post-install", "", "")))
	killed.History.Installed, killed.History.Attempted = "", facts.Digest(killed.Desired)
	p, _ := build(applying, killed)
	wantLines(t, hookSteps(p), "post-install run Job/next")

	p, _ = build(applying, recorded(with(version2, hooks...)))
	wantLines(t, hookSteps(p, "Job"),
		"pre-install run Job/once", "pre-install delete Job/once", "post-install run Job/once", "post-install delete Job/once")

	wantSteps(t, recorded(manifests.Sample), "prune leave Job/sample/once", "prune leave ServiceAccount/sample/once")
}

func TestHooksGoByWeight(t *testing.T) {
	weighing := func(kindAndName, weight string) string {
		return helmHook(kindAndName, "pre-install", "helm.sh/hook-weight: '"+weight+"'", "")
	}
	p, _ := build(applying, fresh(t, with(manifests.Sample,
		weighing("Job/ten", "10"), weighing("Job/nine", "9"), weighing("Pod/b", "heavy"), weighing("Job/a", "0"), weighing("Job/c", ""),
		weighing("RoleBinding/d", "0"), weighing("Role/e", "0"), weighing("ConfigMap/f", "0"), weighing("Job/first", "-5"))))
	var got []string
	for _, step := range p.Steps(plan.Create, plan.Run) {
		if step.Hook != nil {
			got = append(got, fmt.Sprint(step.Wave, step.Object.Name))
		}
	}
	wantLines(t, got, "0first", "1e", "1f", "2d", "3a", "4b", "5c", "6nine", "7ten")
}

func TestWhatADeletePolicyMayDelete(t *testing.T) {
	const data = "data: {a: b}"
	spared := []string{"pre-install update ConfigMap/h"}
	for name, test := range map[string]struct {
		hook   string
		change func(live *object.Object)
		want   []string
	}{
		"no policy": {helmHook("ConfigMap/h", "pre-upgrade", "", data), nil, []string{"pre-install recreate ConfigMap/h"}},
		"both": {helmHook("ConfigMap/h", "pre-upgrade", goesOnSuccess, data), nil,
			[]string{"pre-install recreate ConfigMap/h", "pre-install delete ConfigMap/h"}},
		"only hook-succeeded": {helmHook("ConfigMap/h", "pre-upgrade", "helm.sh/hook-delete-policy: hook-succeeded", data), nil,
			[]string{"pre-install update ConfigMap/h", "pre-install delete ConfigMap/h"}},
		"two phases": {helmHook("ConfigMap/h", everyPhase, goesOnSuccess, data), nil, []string{
			"pre-install recreate ConfigMap/h", "pre-install delete ConfigMap/h", "post-install create ConfigMap/h", "post-install delete ConfigMap/h"}},
		"a volume":    {helmHook("PersistentVolumeClaim/h", "pre-upgrade", goesOnSuccess, ""), nil, []string{"pre-install update PersistentVolumeClaim/h"}},
		"a keep mark": {helmHook("ConfigMap/h", "pre-upgrade", goesOnSuccess+", helm.sh/resource-policy: keep", data), nil, spared},
		"a hand edit": {helmHook("ConfigMap/h", "pre-upgrade", goesOnSuccess, data),
			func(live *object.Object) { edit(live, "kubectl-edit", "mine", "data", "a") }, spared},
		"a finalizer": {helmHook("ConfigMap/h", "pre-upgrade", goesOnSuccess, data),
			func(live *object.Object) { live.SetFinalizers([]string{"other.test/hold"}) }, spared},
		"an object that is no hook": {helmHook("ConfigMap/h", "pre-upgrade", goesOnSuccess, data),
			func(live *object.Object) { live.SetAnnotations(nil) }, spared},
	} {
		t.Run(name, func(t *testing.T) {
			input := upgrade(t, with(manifests.Sample, test.hook), with(version2, test.hook))
			if test.change != nil {
				test.change(input.Snapshot.Live[ref(object.ConfigMap, "h")])
			}
			p, _ := build(applying, input)
			wantLines(t, hookSteps(p), test.want...)
			for _, step := range p.Steps(plan.Update) {
				if name == "a hand edit" && step.Hook != nil && object.String(step.Write.Object.Object, "data", "a") != "" {
					t.Error("the hand edit is overwritten")
				}
			}
		})
	}
}

func TestKindsThatAreNeverHooks(t *testing.T) {
	p, _ := build(applying, upgrade(t, manifests.Sample, with(manifests.Sample,
		helmHook("Namespace/kept", "pre-install", goesOnSuccess, ""), helmHook("Namespace/left-out", "pre-delete", "", ""))))
	wantLines(t, steps(p)[:1], "crds create Namespace/kept")
	if all := strings.Join(steps(p), "\n"); strings.Contains(all, "delete") || strings.Contains(all, "left-out") {
		t.Error(all)
	}
}

func TestHookNeverOutlastsTheOrdinaryObjectOfItsName(t *testing.T) {
	namesake := helmHook("ConfigMap/settings", everyPhase, goesOnSuccess, "data: {only: this}")
	first := with(manifests.Sample, namesake)
	p, _ := build(applying, fresh(t, first))
	wantLines(t, hookSteps(p), "pre-install create ConfigMap/settings")
	p, _ = build(applying, upgrade(t, manifests.Sample, first))
	wantLines(t, hookSteps(p))
}

func TestWhatWasLostComesBackBeforeAPreHook(t *testing.T) {
	job := helmHook("Job/h", "pre-upgrade", "", "spec: {template: {spec: {serviceAccountName: webhook}}}")
	input := upgrade(t, manifests.Sample, with(manifests.Sample, job))
	delete(input.Snapshot.Live, ref(object.ServiceAccount, "webhook"))
	p, _ := build(applying, input)
	wantLines(t, steps(p)[:2], "crds create ServiceAccount/sample/webhook", "pre-install run Job/sample/h")
}

func TestUninstallSparesWhatItsLastHookUses(t *testing.T) {
	hooks := []string{helmHook("ServiceAccount/h", "pre-install,post-delete", "", ""), helmHook("Job/h", "post-delete", "", "")}
	manifest, account := with(manifests.Sample, hooks...), ref(object.ServiceAccount, "h")
	input := hooksHaveRun(t, manifest, manifest)
	input.Desired = slices.DeleteFunc(input.Desired, func(d facts.Desired) bool { return !d.Hook })
	p, _ := build(uninstalling, input)
	if !slices.Contains(steps(p), "prune delete "+account.String()) {
		t.Errorf("the install's account stays:\n%s", strings.Join(steps(p), "\n"))
	}

	// The run is killed once it has made the account again.
	input.History.Hooks, input.Snapshot.Live[account] = p.Record.Hooks, p.Steps(plan.Recreate)[0].Write.Object
	p, _ = build(uninstalling, input)
	if slices.Contains(steps(p), "prune delete "+account.String()) {
		t.Errorf("the account goes from under the Job:\n%s", strings.Join(steps(p), "\n"))
	}
}

const shippedSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: certificate, namespace: sample}\n---\n"

var serverSecret = ref(object.Secret, "certificate")

// certificateHooks gives the sample ingress-nginx's shape, with an account for each Job. Pairs are as for sample.
func certificateHooks(makerPhases string, pairs ...string) string {
	makerAccount, maker := hookAccount("maker", "secrets")
	patcherAccount, patcher := hookAccount("patcher", "validatingwebhookconfigurations")
	return with(sample(slices.Concat(mounting, []string{shippedSecret, ""}, pairs)...), makerAccount, patcherAccount,
		helmHook("Job/make", makerPhases, staysUntilNext, maker),
		helmHook("Job/patch", "post-install,post-upgrade", staysUntilNext, patcher),
		helmHook("Job/unrelated", "post-install,post-upgrade", staysUntilNext, ""))
}

func selfSigned(t *testing.T) string {
	pem, _, err := cert.GenerateSelfSignedCertKey("webhook.sample.svc", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return base64.StdEncoding.EncodeToString(pem)
}

func setLiveCA(input *scenario, ca string) {
	for name, live := range input.Snapshot.Live {
		for _, entry := range object.Maps(live.Object, "webhooks") {
			if name.IsWebhookConfiguration() {
				object.Set(entry, ca, "clientConfig", "caBundle")
			}
		}
	}
}

func setLiveCertificate(t *testing.T, input *scenario, certificate string) {
	input.Snapshot.Live[serverSecret] = &object.Object{Object: parse(t,
		`{apiVersion: v1, kind: Secret, metadata: {name: certificate, namespace: sample}, data: {tls.crt: `+certificate+`}}`)}
}

func TestHooksThatMakeACertificate(t *testing.T) {
	const pre, post = "pre-install,pre-upgrade", "post-install,post-upgrade"
	const makes, patchEarly, unrelated = "pre-install run Job/make", "workloads run Job/patch", "post-install run Job/unrelated"
	old, renewed := selfSigned(t), selfSigned(t)
	changes := map[string]func(*scenario){
		"no Secret":    func(in *scenario) { delete(in.Snapshot.Live, serverSecret) },
		"new Secret":   func(in *scenario) { setLiveCertificate(t, in, renewed) },
		"no CA":        func(in *scenario) { setLiveCA(in, "") },
		"placeholder":  func(in *scenario) { setLiveCA(in, "Cg==") },
		"no endpoints": func(in *scenario) { in.Snapshot.Endpoints[service] = nil },
		"killed":       func(in *scenario) { in.History.Unsettled = true },
		"silent": func(in *scenario) {
			in.Snapshot.Answers[webhook.ID{Configuration: configHook, Name: configHook.Name}] = webhook.Answer{Proof: webhook.Down}
		},
	}
	for _, test := range []struct {
		maker, state string
		upgrades     bool
		want         []string
	}{
		{pre, "", false, nil},
		{pre, "no CA", false, []string{patchEarly}},
		{pre, "placeholder", false, []string{patchEarly}},
		{pre, "no endpoints, killed, silent", false, nil},
		{pre, "no Secret", false, nil},
		{pre, "new Secret", false, nil},
		{pre, "no Secret, no endpoints", false, []string{makes, patchEarly}},
		{post, "no Secret, no endpoints", false, []string{"workloads run Job/make", patchEarly}},
		{pre, "new Secret, killed", false, []string{patchEarly}},
		{pre, "new Secret, no endpoints", false, []string{patchEarly}},
		{pre, "new Secret, silent", false, []string{patchEarly}},
		{pre, "", true, []string{makes, "post-install run Job/patch", unrelated}},
		{pre, "no Secret", true, []string{makes, patchEarly, unrelated}},
		{pre, "new Secret, killed", true, []string{makes, patchEarly, unrelated}},
		{post, "no Secret", true, []string{"workloads run Job/make", patchEarly, unrelated}},
	} {
		t.Run(fmt.Sprintf("%.4s maker, %s, upgrade %t", test.maker, test.state, test.upgrades), func(t *testing.T) {
			from, to, planners := certificateHooks(test.maker), certificateHooks(test.maker), []verb{applying, repairing}
			if test.upgrades {
				to, planners = certificateHooks(test.maker, "hello", "hi"), planners[:1]
			}
			input := hooksHaveRun(t, from, to)
			setLiveCertificate(t, &input, old)
			setLiveCA(&input, old)
			for state := range strings.SplitSeq(test.state, ", ") {
				if state != "" {
					changes[state](&input)
				}
			}
			for _, planner := range planners {
				p, _ := build(planner, input)
				wantLines(t, hookSteps(p, "Job"), test.want...)
			}
		})
	}
}

func TestPostHookWaitsIfTheCertificateComesFromElsewhere(t *testing.T) {
	const issued = `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: serving}, spec: {secretName: certificate}}`
	job := helmHook("Job/h", "post-install", "", "spec: {template: {spec: {serviceAccountName: may-do-anything}}}")
	ownCA := []string{"  clientConfig:\n", "  clientConfig:\n    caBundle: " + selfSigned(t) + "\n"}
	injected := []string{".sample.test}\nwebhooks", ".sample.test, annotations: {a.test/ca-from: sample/serving}}\nwebhooks"}
	mounts := slices.Concat(mounting, []string{shippedSecret, ""})
	for name, test := range map[string]struct{ manifest, stage string }{
		"nothing else makes it":  {sample(mounts...), "workloads"},
		"the server has its own": {manifests.Sample, "post-install"},
		"the release ships it":   {withCertificate(t), "post-install"},
		"it is issued":           {with(sample(slices.Concat(mounts, injected)...), issued), "post-install"},
		"its CA is not injected": {with(sample(mounts...), issued), "workloads"},
		"it is a hook": {with(sample(slices.Concat(mounts, ownCA)...),
			helmHook("Secret/certificate", "pre-install", "", "data: {a: Yg==}")), "post-install"},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := build(applying, fresh(t, with(test.manifest, job)))
			wantLines(t, hookSteps(p, "Job"), test.stage+" run Job/h")
		})
	}
}

func TestRepairLeavesNoLabelOnTheHooksOfAnotherTool(t *testing.T) {
	manifest := certificateHooks("pre-install")
	p, _ := build(repairing, byKubectl(hooksHaveRun(t, manifest, manifest)))
	wantLines(t, hookSteps(p, "Job"), "workloads run Job/patch")
	if release := object.ReleaseOf(p.Steps(plan.Run)[0].Write.Object); release != "" {
		t.Errorf("the Job is labelled as release %s", release)
	}
}

func TestWholePlansWithHooks(t *testing.T) {
	account, job := hookAccount("cleaner", "configmaps")
	hooks := with(manifests.Sample, strings.ReplaceAll(account, everyPhase, "pre-delete"),
		helmHook("Job/before", "pre-delete", "helm.sh/hook-delete-policy: hook-failed", job),
		helmHook("Job/after", "post-delete", "", "spec: {ttlSecondsAfterFinished: 5}"),
		helmHook("Secret/password", "pre-install", "", ""), helmHook("Job/installed", "post-install", "", ""))
	uninstall := hooksHaveRun(t, hooks, hooks)
	uninstall.Desired = slices.DeleteFunc(uninstall.Desired, func(d facts.Desired) bool { return !object.RunsOn(d.Object, object.OnDelete) })
	for _, d := range uninstall.Desired {
		delete(uninstall.History.Inventory, d.Ref)
		delete(uninstall.Snapshot.Live, d.Ref)
	}
	for name, test := range map[string]struct {
		planner verb
		input   scenario
	}{
		"install-with-certificate-hooks": {applying, fresh(t, certificateHooks("pre-install"))},
		"uninstall-with-hooks":           {uninstalling, uninstall},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := build(test.planner, test.input)
			wantGolden(t, name, p)
			wantRoundTrip(t, p)
		})
	}
}
