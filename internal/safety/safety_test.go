package safety_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

var purposes = []safety.Purpose{
	safety.Prune, safety.Uninstall, safety.Purge, safety.Teardown, safety.Recreate, safety.Rerun, safety.ReplaceHook, safety.CleanUpHook, safety.Undo,
}

// deletionOf sets an object up as a planner with that purpose would find it. The mark is added by hand.
func (w *world) deletionOf(purpose safety.Purpose, text string, mark map[string]string) safety.Deletion {
	d := safety.Deletion{Purpose: purpose}
	switch purpose {
	case safety.Prune, safety.Uninstall, safety.Purge:
		d.Live = w.installed(text)
	case safety.ReplaceHook, safety.CleanUpHook:
		d.Live = w.installed(text)
		object.Set(d.Live.Object, "pre-upgrade", "metadata", "annotations", "helm.sh/hook")
		d.Shipped = d.Live.DeepCopy()
	default:
		d.Live = w.stays(text)
		d.Shipped = d.Live.DeepCopy()
	}
	for key, value := range mark {
		object.Set(d.Live.Object, value, "metadata", "annotations", key)
	}
	return d
}

func TestPurposeKindAndMark(t *testing.T) {
	marks := []map[string]string{nil, {"helm.sh/resource-policy": "keep"}, {object.PruneAnnotation: "disabled"}}
	// A cell has x for "may be deleted": with no mark, with another tool's, and with the installer's own.
	for _, row := range []struct{ cells, object string }{
		// prune, uninstall, purge, teardown, re-create, rerun, replace hook, clean up hook, undo
		{"x-- x-- xx- x-- x-- --- x-- x-- xxx", "ConfigMap/a data: {a: b}"},
		{"x-- x-- xx- x-- x-- --- x-- x-- xxx", "Secret/a data: {a: Yg==}"},
		{"x-- x-- xx- x-- x-- --- x-- x-- xxx", "Deployment/a"},
		{"x-- x-- xx- x-- x-- --- x-- x-- xxx", "Service/a"},
		{"x-- x-- xx- --- --- --- x-- x-- xxx", "Service/a spec: {type: LoadBalancer}"},
		{"x-- x-- xx- --- x-- x-- x-- x-- xxx", "Job/a"},
		{"x-- x-- xx- x-- x-- --- x-- x-- xxx", "StatefulSet/a"},
		{"--- --- xx- --- --- --- --- --- ---", "StatefulSet/a spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}"},
		{"--- --- xx- --- --- --- --- --- ---", "PersistentVolumeClaim/a status: {phase: Bound}"},
		{"--- --- xx- --- x-- --- --- --- ---", "PersistentVolumeClaim/a status: {phase: Pending}"},
		{"--- --- xx- --- --- --- --- --- ---", "PersistentVolume/a"},
		{"--- --- xx- --- --- --- --- --- ---", "Namespace/a"},
		{"--- --- --- --- --- --- --- --- ---", "Namespace/state"},
		{"--- --- xx- --- --- --- --- --- ---", "CustomResourceDefinition/a spec: {group: a.test, names: {kind: Widget}}"},
		{"x-- x-- xx- --- x-- --- x-- x-- xxx", "Widget/a"},
		{"x-- x-- xx- --- --- --- --- --- xxx", "Widget/a metadata: {finalizers: [a.test/disk]}"},
		{"x-- xx- xx- --- x-- --- --- --- xxx", "ValidatingWebhookConfiguration/a"},
		{"--- --- --- x-- x-- --- x-- x-- xxx", "ServiceAccount/default"},
	} {
		var cells []string
		for _, purpose := range purposes {
			cell := ""
			for _, mark := range marks {
				w := newWorld(t, purpose)
				cell += map[bool]string{true: "x", false: "-"}[w.ask(w.deletionOf(purpose, row.object, mark)).Yes()]
			}
			cells = append(cells, cell)
		}
		if got := strings.Join(cells, " "); got != row.cells {
			t.Errorf("%s:\n got %s\nwant %s", row.object, got, row.cells)
		}
	}
}

func TestNoStepCanBorrowALenientPurpose(t *testing.T) {
	for _, purpose := range []safety.Purpose{"", "new", safety.Uninstall, safety.Purge, safety.Teardown, safety.Rerun, safety.CleanUpHook, safety.Tidy, safety.Remnant} {
		w := newWorld(t, safety.Prune)
		w.want(w.ask(safety.Deletion{Purpose: purpose, Live: w.installed("ConfigMap/a")}), safety.Unfit, "")
	}
	w := newWorld(t, safety.Uninstall)
	w.want(w.ask(safety.Deletion{Purpose: safety.Purge, Live: w.installed("Namespace/a")}), safety.Unfit, "")
	w.want(w.ask(safety.Deletion{Purpose: safety.Uninstall, Live: w.parse("kubectl", "ConfigMap/theirs")}), safety.Unfit, "not the release's")
}

func TestJobRunsAgainDespiteItsAuthorsMarkAndNeverInPlaceOfAnothers(t *testing.T) {
	const hook = "Job/a metadata: {annotations: {helm.sh/hook: pre-upgrade, helm.sh/resource-policy: keep}}"
	w := newWorld(t, safety.Rerun)
	live := w.installed(hook)
	w.want(w.ask(safety.Deletion{Purpose: safety.Rerun, Live: live, Shipped: live}), "", "")
	w.want(w.ask(safety.Deletion{Purpose: safety.CleanUpHook, Shipped: live}), safety.Marked, "")
	w.want(w.ask(safety.Deletion{Purpose: safety.Rerun, Live: w.parse("kubectl-create", "Job/a"), Shipped: live}), safety.Unfit, "is none")
}

func ownedBy(uid string, controller bool) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: v1, kind: Any, name: %s, uid: %[1]s, controller: %t}]", uid, controller)
}

func TestWhatTheGarbageCollectorWouldTake(t *testing.T) {
	const person, program = "kubectl-create", "operator"
	plain, controlled := " metadata: {"+ownedBy("owner", false)+"}", " metadata: {"+ownedBy("owner", true)+"}"
	marked := " metadata: {annotations: {helm.sh/resource-policy: keep}, " + ownedBy("owner", true) + "}"
	for _, test := range []struct {
		owner, manager, dependent string
		// refused has the first letter of each purpose that must not delete the owner.
		refused string
	}{
		{"Deployment/owner", program, "PersistentVolumeClaim/d" + controlled, "pur"},
		{"Deployment/owner", program, "ReplicaSet/d" + marked, ""},
		{"Deployment/owner", program, "Secret/d" + plain, ""},
		{"Deployment/owner", person, "Secret/d" + plain, "pur"},
		{"Deployment/owner", program, "Secret/d" + marked, "pur"},
		{"ConfigMap/owner", program, "ConfigMap/d" + plain, "pur"},
		{"ConfigMap/owner", person, "Gadget/d" + plain, "pur"},
		{"PriorityClass/owner", person, "ConfigMap/d" + plain, "pur"},
		{"Widget/owner", program, "Deployment/d" + controlled, ""},
		{"Widget/owner", program, "Secret/d" + controlled, "r"},
	} {
		for _, purpose := range []safety.Purpose{safety.Prune, safety.Uninstall, safety.Recreate} {
			t.Run(fmt.Sprint(purpose, " ", test), func(t *testing.T) {
				w := newWorld(t, purpose)
				w.other(test.manager, test.dependent)
				if answer := w.ask(w.deletionOf(purpose, test.owner, nil)); strings.Contains(test.refused, string(purpose[0])) {
					w.want(answer, safety.Data, "/ns/d")
				} else {
					w.want(answer, "", "")
				}
			})
		}
	}
}

func TestDependentsCountHoweverDistant(t *testing.T) {
	w := newWorld(t, safety.Prune)
	owner := w.installed("Widget/owner metadata: {" + ownedBy("set", false) + "}")
	w.other("operator", "StatefulSet/set metadata: {"+ownedBy("owner", true)+"}")
	w.want(w.ask(safety.Deletion{Purpose: safety.Prune, Live: owner}), "", "")
	w.other("kube-controller-manager", "PersistentVolumeClaim/data metadata: {"+ownedBy("set", true)+"}")
	w.want(w.ask(safety.Deletion{Purpose: safety.Prune, Live: owner}), safety.Data, "PersistentVolumeClaim/ns/data")
}

func TestWhatThePodsOfAWorkloadOwn(t *testing.T) {
	ofPod := strings.Replace(ownedBy("pod", true), "Any", "Pod", 1)
	for dependent, want := range map[string]safety.Cause{
		"PersistentVolumeClaim/pod-scratch metadata: {" + ofPod + "}":                                                  "",
		"PersistentVolumeClaim/pod-scratch metadata: {annotations: {staged-installer/prune: disabled}, " + ofPod + "}": safety.Data,
		"PersistentVolumeClaim/pod-data metadata: {" + ofPod + "}":                                                     safety.Data,
		"ConfigMap/mine metadata: {" + strings.Replace(ownedBy("set", false), "Any", "ReplicaSet", 1) + "}":            safety.Data,
	} {
		for _, purpose := range []safety.Purpose{safety.Prune, safety.Uninstall, safety.Teardown, safety.Recreate} {
			w := newWorld(t, purpose)
			w.other("kube-controller-manager", "ReplicaSet/set metadata: {"+ownedBy("owner", true)+"}")
			w.other("kube-controller-manager", "Pod/pod spec: {volumes: [{name: scratch, ephemeral: {}}]}, metadata: {"+ownedBy("set", true)+"}")
			w.other("kubectl-create", dependent)
			w.want(w.ask(w.deletionOf(purpose, "Deployment/owner", nil)), want, "")
		}
	}
}

// Gatekeeper keeps a resource of its own kinds for each of its pods.
func TestStatusThatAProgramKeepsForAPodGoesWithItsWorkload(t *testing.T) {
	ofPod := strings.Replace(ownedBy("pod", false), "Any", "Pod", 1)
	for _, test := range []struct {
		manager, marks string
		want           safety.Cause
	}{
		{"operator", "", ""},
		{"kubectl-create", "", safety.Data},
		{"operator", "annotations: {helm.sh/resource-policy: keep}, ", safety.Data},
	} {
		for _, purpose := range []safety.Purpose{safety.Prune, safety.Uninstall, safety.Teardown, safety.Recreate} {
			w := newWorld(t, purpose)
			w.installed("CustomResourceDefinition/widgets spec: {group: a.test, names: {kind: Widget}}")
			w.other("kube-controller-manager", "ReplicaSet/set metadata: {"+ownedBy("owner", true)+"}")
			w.other("kube-controller-manager", "Pod/pod metadata: {"+ownedBy("set", true)+"}")
			w.other(test.manager, "Widget/status metadata: {"+test.marks+ofPod+"}")
			w.want(w.ask(w.deletionOf(purpose, "Deployment/owner", nil)), test.want, "")
		}
	}
}

func TestJobDoesNotRunAgainAtTheCostOfWhatItOwns(t *testing.T) {
	w := newWorld(t, safety.Rerun)
	job := w.stays("Job/owner")
	w.other("kubectl-create", "Secret/mine metadata: {"+ownedBy("owner", false)+"}")
	w.want(w.ask(safety.Deletion{Purpose: safety.Rerun, Live: job, Shipped: job}), safety.Data, "Secret/ns/mine")
}

func TestPurgeSparesANamespaceWhoseServiceIsCalled(t *testing.T) {
	w := newWorld(t, safety.Purge)
	purge := safety.Deletion{Purpose: safety.Purge, Live: w.installed("Namespace/ns")}
	w.other("helm", "APIService/theirs spec: {service: {namespace: ns, name: other}}")
	w.want(w.ask(purge), "", "")
	w.other("helm", "Service/other")
	w.want(w.ask(purge), safety.Claimed, "calls Service/ns/other")
}

func TestPurgeSparesWhatHoldsAPinnedObject(t *testing.T) {
	for _, holder := range []string{"Namespace/ns", "CustomResourceDefinition/widgets spec: {group: a.test, names: {kind: Widget}}"} {
		w := newWorld(t, safety.Purge)
		purge := safety.Deletion{Purpose: safety.Purge, Live: w.installed(holder)}
		w.other("kubectl-create", "Widget/plain")
		w.want(w.ask(purge), "", "")
		w.other("kubectl-create", "Widget/mine metadata: {annotations: {staged-installer/prune: disabled}}")
		w.want(w.ask(purge), safety.Claimed, "Widget/ns/mine")
	}
}

func TestWhatARemainingWorkloadNeeds(t *testing.T) {
	for needed, pod := range map[string]string{
		"Secret/a":         "containers: [{env: [{valueFrom: {secretKeyRef: {name: a}}}]}]",
		"Secret/pull":      "imagePullSecrets: [{name: pull}]",
		"ConfigMap/a":      "volumes: [{projected: {sources: [{configMap: {name: a}}]}}]",
		"ServiceAccount/a": "serviceAccountName: a",
		"PriorityClass/a":  "priorityClassName: a",
	} {
		spec := " spec: {template: {spec: {" + pod + "}}}"
		for name, test := range map[string]struct {
			add  func(*world)
			want safety.Cause
		}{
			"it stays in the release": {func(w *world) { w.stays("Deployment/user" + spec) }, safety.Used},
			"it is a user's":          {func(w *world) { w.other("kubectl", "Deployment/user"+spec) }, safety.Used},
			"it is pruned too":        {func(w *world) { w.installed("Deployment/user" + spec) }, ""},
			"it is dropped and kept": {func(w *world) {
				w.installed("Deployment/user metadata: {annotations: {helm.sh/resource-policy: keep}}," + spec)
			}, safety.Used},
			"its new version does without": {func(w *world) {
				w.Shipped[object.RefOf(w.installed("Deployment/user"+spec))] = w.parse(ours, "Deployment/user")
			}, ""},
			"it has ended": {func(w *world) {
				w.other("kubectl", `Job/user status: {conditions: [{type: Complete, status: "True"}]},`+spec)
			}, ""},
			"it goes with its owner": {func(w *world) {
				w.installed("Widget/owner")
				w.other("operator", "Deployment/user metadata: {"+ownedBy("owner", true)+"},"+spec)
			}, ""},
		} {
			t.Run(needed+", "+name, func(t *testing.T) {
				w := newWorld(t, safety.Prune)
				test.add(w)
				w.want(w.ask(safety.Deletion{Purpose: safety.Prune, Live: w.installed(needed)}), test.want, "")
			})
		}
	}
}

func TestWhatARemainingCallerNeeds(t *testing.T) {
	const (
		service    = "{service: {namespace: ns, name: server}}"
		hook       = " webhooks: [{name: a.test, clientConfig: " + service + "}]"
		conversion = " spec: {conversion: {strategy: Webhook, webhook: {clientConfig: " + service + "}}}"
		pods       = " spec: {template: {metadata: {labels: {app: server}}}}"
		others     = " metadata: {labels: {staged-installer/release: other}},"
	)
	for _, test := range []struct {
		manager, caller  string
		prune, uninstall safety.Cause
	}{
		{"staged-installer:other", "ValidatingWebhookConfiguration/c" + others + hook, safety.Called, safety.Called},
		{"helm", "ValidatingWebhookConfiguration/c" + hook, safety.Called, safety.Called},
		{"Terraform", "ValidatingWebhookConfiguration/c" + hook, safety.Called, safety.Called},
		{"kubectl", "ValidatingWebhookConfiguration/c metadata: {annotations: {helm.sh/resource-policy: keep}}," + hook, safety.Called, safety.Called},
		{"its-pod", "ValidatingWebhookConfiguration/c" + hook, safety.Called, ""},
		{"its-pod", "ValidatingWebhookConfiguration/c metadata: {annotations: {staged-installer/prune: disabled}}," + hook, safety.Called, safety.Called},
		{"argocd-controller", "APIService/c spec: " + service, safety.Called, safety.Called},
		{"staged-installer:other", "CustomResourceDefinition/c" + others + conversion, safety.Called, safety.Called},
		{"its-pod", "CustomResourceDefinition/c" + conversion, safety.Called, ""},
	} {
		for purpose, want := range map[safety.Purpose]safety.Cause{safety.Prune: test.prune, safety.Uninstall: test.uninstall} {
			t.Run(fmt.Sprint(purpose, " ", test.manager, " ", test.caller), func(t *testing.T) {
				w := newWorld(t, purpose)
				if w.other(test.manager, test.caller); object.RefOf(w.others[0]).IsWebhookConfiguration() {
					w.Live[object.RefOf(w.others[0])] = w.others[0]
				}
				server, workload := w.installed("Service/server spec: {selector: {app: server}}"), w.installed("Deployment/server"+pods)
				w.want(w.ask(safety.Deletion{Purpose: purpose, Live: server}), want, "")
				w.want(w.ask(safety.Deletion{Purpose: purpose, Live: workload}), want, "")
				w.other("kubectl", "Deployment/second"+pods)
				w.want(w.ask(safety.Deletion{Purpose: purpose, Live: workload}), "", "")
			})
		}
	}
}

func TestWhatWasNotReadIsANo(t *testing.T) {
	for text, kinds := range map[string][]string{
		"ConfigMap/a":  {"PersistentVolumeClaim", "Widget", "Deployment", "CronJob", "Pod"},
		"Service/a":    {"PersistentVolumeClaim", "APIService", "CustomResourceDefinition"},
		"Deployment/a": {"PersistentVolumeClaim", "APIService", "CustomResourceDefinition"},
	} {
		for _, kind := range kinds {
			t.Run(text+" without "+kind, func(t *testing.T) {
				w := newWorld(t, safety.Prune)
				w.stays("CustomResourceDefinition/widgets spec: {group: a.test, names: {kind: Widget}}")
				prune := safety.Deletion{Purpose: safety.Prune, Live: w.installed(text)}
				w.want(w.ask(prune), "", "")
				w.failing = func(lookup safety.Lookup) bool { return lookup.Kind.Kind == kind }
				w.want(w.ask(prune), safety.Unread, "forbidden")
			})
		}
	}
}

func TestOnlyAHandEditMayNotBeOverwritten(t *testing.T) {
	w := newWorld(t, safety.Prune)
	edited := w.parse("kubectl-edit", "ConfigMap/a data: {key: mine}")
	for name, test := range map[string]struct {
		question safety.Overwrite
		want     bool
	}{
		"a hand edit":            {safety.Overwrite{Live: edited}, false},
		"the release's own":      {safety.Overwrite{Live: edited, Ours: []string{"kubectl-edit"}}, true},
		"edited back":            {safety.Overwrite{Live: edited, Previous: edited}, true},
		"pinned by the config":   {safety.Overwrite{Live: edited, Rules: object.Rules{Pinned: []string{"key"}}}, true},
		"another key is pinned":  {safety.Overwrite{Live: edited, Rules: object.Rules{Pinned: []string{"other"}}}, false},
		"edits are all reverted": {safety.Overwrite{Live: edited, Rules: object.Rules{RevertEdits: true}}, true},
	} {
		if test.question.Key = object.KeysOf(edited)[0]; safety.MayOverwrite(test.question).Yes() != test.want {
			t.Errorf("%s: want %t", name, test.want)
		}
	}
}
