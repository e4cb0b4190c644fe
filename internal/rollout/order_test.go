package rollout_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// standIn runs a controller of the test's own until the test ends.
func (e *env) standIn(reconcile func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		wait.UntilWithContext(ctx, reconcile, 200*time.Millisecond)
	}()
	e.Cleanup(func() {
		cancel()
		<-ended
	})
}

// rule is a policy that asks one thing of an operation on a resource.
func rule(operation, resource, expression string) string {
	return strings.NewReplacer("UPDATE", operation, "configmaps", resource, `apiGroups: [""]`, `apiGroups: ["*"]`,
		"object.data.colour == 'any'", expression).Replace(policy("any"))
}

// In each row the old policy refuses the first object of the new revision.
func TestWhatJudgesAWriteChangesFirst(t *testing.T) {
	for name, test := range map[string]struct {
		release func(value string) []string
		want    [2]string
	}{
		"a policy on the Namespace": {func(value string) []string {
			return []string{`{apiVersion: v1, kind: Namespace, metadata: {name: NAME, labels: {tier: ` + value + `}}}`,
				rule("UPDATE", "namespaces", "object.metadata.labels.tier == '"+value+"'")}
		}, [2]string{"/metadata/labels/tier", "b"}},
		"a parameter of the release's own kind": {func(value string) []string {
			return []string{configMap("a", "colour: "+value), gadget("size: " + value), gadgets(""), strings.NewReplacer(
				"spec: {validations", "spec: {paramKind: {apiVersion: NAME.test/v1, kind: Gadget}, validations",
				"policyName: NAME,", "policyName: NAME, paramRef: {name: one, namespace: NAME, parameterNotFoundAction: Allow},",
			).Replace(rule("UPDATE", "configmaps", "object.data.colour == params.spec.size"))}
		}, [2]string{"/data/colour", "b"}},
		"a policy that hides a dropped field from the dry-run": {func(value string) []string {
			return []string{deployment(map[string]string{"a": "serviceAccountName: app,"}[value], "args: ["+value+"]"),
				rule("UPDATE", "deployments", "object.spec.template.spec.containers[0].args[0] == '"+value+"'")}
		}, [2]string{"/spec/template/spec/serviceAccountName", "<nil>"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			e.apply(test.release("a")...)
			to := test.release("b")
			e.awaitGuard(to[0])
			if e.apply(to...); e.field(to[0], test.want[0]) != test.want[1] {
				t.Errorf("%s is %s", test.want[0], e.field(to[0], test.want[0]))
			}
		})
	}
}

func TestRenamedObjectGetsItsPredecessorsQuota(t *testing.T) {
	e := begin(t)
	quota := func(version string) string {
		return `{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, labels: {version: ` + version + `}}, spec: {hard: {services: 1}}}`
	}
	e.standIn(func(ctx context.Context) {
		var q corev1.ResourceQuota
		var services corev1.ServiceList
		if e.Client.Get(ctx, client.ObjectKey{Namespace: e.Name, Name: "q"}, &q) == nil &&
			e.Client.List(ctx, &services, client.InNamespace(e.Name)) == nil {
			q.Status.Hard, q.Status.Used = q.Spec.Hard, corev1.ResourceList{"services": resource.MustParse(fmt.Sprint(len(services.Items)))}
			_ = e.Client.Status().Update(ctx, &q)
		}
	})
	e.apply(quota("v1"), service("old", port80))
	next := e.Object(service("new", port80))
	next.SetNamespace(e.Name)
	e.Eventually("the quota is used up", func() bool {
		return strings.Contains(fmt.Sprint(e.Client.Create(t.Context(), next.DeepCopy(), client.DryRunAll)), "exceeded quota")
	})
	e.apply(quota("v2"), service("new", port80))
}

func TestTemplateChangesBeforeTheKindThatIsMadeFromIt(t *testing.T) {
	e := begin(t)
	late := strings.NewReplacer("gadgets", "rules", "Gadget", "Rule", "NAME.test", "late.NAME.test")
	e.Create(gadgets(""))
	crd := e.Create(late.Replace(gadgets("")))
	e.Eventually("both kinds are served", func() bool { return e.try(gadget("size: Rule"), late.Replace(gadget("size: a"))).Err == nil })
	template := e.find(gadget(""))
	e.standIn(func(ctx context.Context) {
		const widen = `[{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/more", "value": {"type": "string"}}]`
		if e.Client.Get(ctx, client.ObjectKeyFromObject(template), template) == nil && template.GetGeneration() > 1 {
			_ = e.Client.Patch(ctx, crd, client.RawPatch(types.JSONPatchType, []byte(widen)))
		}
	})
	e.apply(late.Replace(gadget("size: a, more: b")), gadget("size: Rule, protect: true"))
}
