package rollout_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
)

const (
	both       = "size: big, owner: team-a"
	dropsOwner = "error crd-drops-data Gadget/NAME/mine: *gadgets.NAME.test*spec.owner"
	invalid    = "warning crd-invalidates-objects Gadget/NAME/mine: *"
)

func wide(name string) string   { return version(name, size, owner) }
func narrow(name string) string { return version(name, size) }

func unserved(version string) string {
	return strings.Replace(version, "served: true", "served: false", 1)
}

const loseManagedFields = `{"metadata": {"managedFields": [{}]}}`

func TestSchemaChangesAreJudgedByTheLiveObjects(t *testing.T) {
	t.Parallel()
	const parts = "parts: {type: array, items: {type: object, properties: {%s}}}"
	const template = "template: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: %t}"
	defaulted := gadgetCRD(version("v1", size, "owner: {type: string, default: nobody}"))
	for name, test := range map[string]struct{ from, to, mine, want string }{
		"a used field goes":    {gadgetCRD(wide("v1")), gadgetCRD(narrow("v1")), gadgetNamed("mine", both), dropsOwner},
		"an unused field goes": {gadgetCRD(wide("v1")), gadgetCRD(narrow("v1")), gadgetNamed("mine", "size: big"), ""},
		"a field in a list goes": {
			gadgetCRD(version("v1", fmt.Sprintf(parts, owner))), gadgetCRD(version("v1", fmt.Sprintf(parts, size))),
			gadgetNamed("mine", "parts: [{}, {owner: a}]"), "error crd-drops-data *spec.parts[1].owner"},
		"a field with its default goes": {defaulted, gadgetCRD(narrow("v1")), gadgetNamed("mine", "size: big"), ""},
		"a field off its default goes":  {defaulted, gadgetCRD(narrow("v1")), gadgetNamed("mine", both), dropsOwner},
		"unknown fields are kept no more": {
			gadgetCRD(version("v1", "free: {type: object, x-kubernetes-preserve-unknown-fields: true}")),
			gadgetCRD(version("v1", "free: {type: object}")), gadgetNamed("mine", "free: {a: b}"), "error crd-drops-data *spec.free.a"},
		"a value is allowed no more": {gadgetCRD(narrow("v1")), gadgetCRD(version("v1", "size: {type: string, enum: [small]}")),
			gadgetNamed("mine", "size: big"), invalid + "spec.size"},
		"a new CEL rule": {gadgetCRD(narrow("v1")),
			gadgetCRD(version("v1", `size: {type: string, x-kubernetes-validations: [{rule: "self != 'big'", message: too big}]}`)),
			gadgetNamed("mine", "size: big"), invalid + "spec.size: too big"},
		"a new required field has a default": {gadgetCRD(narrow("v1")),
			strings.Replace(defaulted, "spec: {type: object,", "spec: {type: object, required: [owner],", 1),
			gadgetNamed("mine", "size: big"), ""},
		"a new storage version lacks a field": {
			gadgetCRD(wide("v1")), gadgetCRD(narrow("v2"), wide("v1")), gadgetNamed("mine", both), dropsOwner},
		"storage moves to a version that lacks a field": {
			gadgetCRD(wide("v1"), narrow("v2")), gadgetCRD(narrow("v2"), wide("v1")), gadgetNamed("mine", both), dropsOwner},
		"a migration passes through a version that lacks a field": {
			gadgetCRD(wide("v1"), narrow("v2")), gadgetCRD(wide("v2")), gadgetNamed("mine", both), dropsOwner},
		"a migration to a new version that lacks a field": {
			gadgetCRD(wide("v1")), gadgetCRD(narrow("v2")), gadgetNamed("mine", both), dropsOwner},
		"a version that nobody writes loses a field": {
			gadgetCRD(wide("v1"), wide("v2")), gadgetCRD(wide("v1"), narrow("v2")), gadgetNamed("mine", both), ""},
		"the version that its owner writes is served no more": {
			gadgetCRD(wide("v1")), gadgetCRD(unserved(wide("v1")), narrow("v2")), gadgetNamed("mine", both), dropsOwner},
		"a version that nobody writes is served no more": {
			gadgetCRD(wide("v1"), wide("v3")), gadgetCRD(wide("v1"), narrow("v2")), gadgetNamed("mine", both), ""},
		"a stored version that is not served loses a field": {
			gadgetCRD(unserved(wide("v1")), wide("v2")), gadgetCRD(unserved(narrow("v1")), wide("v2")), gadgetNamed("mine", both, "v2"), dropsOwner},
		"no served version shows the field that goes": {
			gadgetCRD(unserved(wide("v1")), narrow("v2")), gadgetCRD(unserved(narrow("v1")), narrow("v2")), gadgetNamed("mine", "size: big", "v2"),
			"warning not-checked *v1 is not served"},
		"a field becomes an embedded resource": {
			gadgetCRD(version("v1", fmt.Sprintf(template, false))), gadgetCRD(version("v1", fmt.Sprintf(template, true))),
			gadgetNamed("mine", "template: {apiVersion: v1, kind: A, metadata: {name: a, owner: a}}"),
			"error crd-drops-data *its spec.template.metadata.owner"},
		"the version that its owner writes loses a field": {
			gadgetCRD(wide("v1"), wide("v2")), gadgetCRD(wide("v1"), narrow("v2")), gadgetNamed("mine", both, "v2"), dropsOwner},
	} {
		t.Run(name, func(t *testing.T) {
			e := beginWithoutControllers(t)
			e.mustApply(test.from)
			e.Create(test.mine)
			request := e.release(e.Name, test.to)
			request.Options.MigrateStorage = true
			e.wantFindings(e.preview(request), slices.Collect(strings.Lines(test.want))...)
		})
	}
}

func TestRollbackThatDropsDataIsRefusedUnlessSkipped(t *testing.T) {
	e := beginWithoutControllers(t)
	e.mustApply(gadgetCRD(narrow("v1")))
	e.mustApply(gadgetCRD(wide("v1")))
	e.Eventually("the new field is served", func() bool {
		return e.Client.Create(e.Context(), e.Object(gadgetNamed("mine", both)), client.FieldValidation("Strict")) == nil
	})
	config, writes := e.RecordWrites(e.Config)
	e.connect(config)
	request := e.release(e.Name, gadgetCRD(wide("v1")))
	result := e.installer.Rollback(e.Context(), request.RollbackTo(0))
	if _, refused := errors.AsType[check.Refusal](result.Err); !refused || len(writes()) > 0 {
		t.Errorf("got %v after the writes %v", result.Err, writes())
	}
	e.wantFindings(result.Findings, dropsOwner)
	request.SkipChecks = []string{"crd-drops-data"}
	e.succeeds(e.installer.Rollback(e.Context(), request.RollbackTo(0)))
}

func TestTheReleaseMayDropItsOwnValuesButNotOthers(t *testing.T) {
	e := beginWithoutControllers(t)
	e.mustApply(gadgetCRD(wide("v1")), gadgetNamed("rewritten", both), gadgetNamed("pruned", both), gadgetNamed("mine", "size: big"))
	mine := e.Object(gadgetNamed("mine", ""))
	e.merge(mine, `{"spec": {"owner": "me"}}`)
	next := []string{gadgetCRD(narrow("v1")), gadgetNamed("rewritten", "size: big"), gadgetNamed("mine", "size: small")}
	e.wantFindings(e.preview(e.release(e.Name, next...)), dropsOwner)
	e.merge(mine, `{"spec": {"owner": null}}`)
	e.wantFindings(e.mustApply(next...).Findings)
}

func TestShippedResourceThatIsWrittenInANarrowerVersion(t *testing.T) {
	t.Parallel()
	two := gadgetCRD(wide("v1"), narrow("v2"))
	for name, test := range map[string]struct{ others, from, to string }{
		"a new version":                    {from: gadgetCRD(wide("v1")), to: two},
		"a version that was served before": {from: two, to: two},
		"a CRD from outside the release":   {others: two},
	} {
		t.Run(name, func(t *testing.T) {
			e := beginWithoutControllers(t)
			if test.others != "" {
				e.applyAll(e.release("others", test.others))
			}
			e.mustApply(test.from, gadgetNamed("mine", "size: big"), gadgetNamed("untouched", both))
			e.merge(e.Object(gadgetNamed("mine", "")), `{"spec": {"owner": "me"}}`)
			next := e.release(e.Name, test.to, gadgetNamed("mine", "size: small", "v2"), gadgetNamed("untouched", "size: big", "v2"))
			e.wantFindings(e.preview(next), dropsOwner)
		})
	}
}

func TestObjectsThatHaveLostTheirManagedFields(t *testing.T) {
	e := beginWithoutControllers(t)
	e.mustApply(gadgetCRD(wide("v1"), wide("v2")), gadgetNamed("shipped", both))
	e.merge(e.Create(gadgetNamed("mine", both, "v2")), loseManagedFields)
	e.merge(e.Object(gadgetNamed("shipped", "")), loseManagedFields)
	e.wantFindings(e.preview(e.release(e.Name, gadgetCRD(wide("v1"), narrow("v2")), gadgetNamed("shipped", "size: big"))), dropsOwner)
}

func TestUsersFieldInAResourceThatHelmInstalled(t *testing.T) {
	t.Parallel()
	for name, patches := range map[string][]string{
		"set by kubectl apply":  {`{"spec": {"owner": "me"}}`},
		"without managedFields": {`{"spec": {"owner": "me"}}`, loseManagedFields},
	} {
		t.Run(name, func(t *testing.T) {
			e := beginWithoutControllers(t)
			shipped := gadgetNamed("mine", "size: big")
			e.Check(e.Client.Create(e.Context(), e.Object(gadgetCRD(wide("v1"))), client.FieldOwner("helm")))
			e.Eventually("the kind is served", func() bool {
				return e.Client.Create(e.Context(), e.Object(shipped), client.FieldOwner("helm")) == nil
			})
			for _, patch := range patches {
				e.mergeAs(kubectlApply, e.Object(shipped), patch)
			}
			e.wantFindings(e.preview(e.release(e.Name, gadgetCRD(narrow("v1")), shipped)), dropsOwner)
			e.mustApply(gadgetCRD(wide("v1")), shipped)
			e.mustApply(gadgetCRD(wide("v1")), gadgetNamed("mine", "size: small"))
			if spec := fmt.Sprint(e.Live(e.Object(shipped)).Object["spec"]); spec != "map[owner:me size:small]" {
				t.Errorf("after its adoption it has %s", spec)
			}
		})
	}
}

const kubectlApply = "kubectl-client-side-apply"

func (e *env) merge(o *object.Object, patch string) {
	e.Helper()
	e.mergeAs("kubectl-patch", o, patch)
}

func (e *env) mergeAs(manager string, o *object.Object, patch string) {
	e.Helper()
	e.Check(e.Client.Patch(e.Context(), o, client.RawPatch("application/merge-patch+json", []byte(patch)), client.FieldOwner(manager)))
}

func TestAnotherToolsInstallGetsTheSameAnswerInPagesAndInBrief(t *testing.T) {
	e := beginWithoutControllers(t)
	e.Check(e.Client.Create(e.Context(), e.Object(gadgetCRD(wide("v1"))), client.FieldOwner("helm")))
	e.Eventually("the kind is served", func() bool {
		return e.Client.Create(e.Context(), e.Object(gadgetNamed("shipped", both)), client.FieldOwner("helm")) == nil
	})
	for n := range 8 {
		e.Create(gadgetNamed(fmt.Sprint("mine-", n), both))
	}
	e.connect(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if listsGadgets(r) {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=500", "limit=2", 1)
		}
		next.ServeHTTP(w, r)
	}))
	const drops = "error crd-drops-data Gadget/NAME/mine-*spec.owner"
	e.wantFindings(e.preview(e.release(e.Name, gadgetCRD(narrow("v1")), gadgetNamed("shipped", "size: big"))),
		"error adoption-changes-settings*Gadget/NAME/shipped: spec.owner", drops, drops, drops, drops, drops+"; 3 more objects")
}

func TestOnlyTheStoredVersionIsCheckedWhileConversionFails(t *testing.T) {
	e := beginWithoutControllers(t)
	server := e.Webhook(e.Name, "converter")
	server.Down()
	converting := func(versions ...string) string {
		return strings.Replace(gadgetCRD(versions...), "scope:", `conversion: {strategy: Webhook, webhook: {
			conversionReviewVersions: [v1], clientConfig: {url: "`+server.URL+`"}}}, scope:`, 1)
	}
	e.Check(e.Client.Create(e.Context(), e.Object(converting(wide("v1"), wide("v2"))), client.FieldOwner("helm")))
	e.Eventually("the kind is served", func() bool {
		return e.Client.Create(e.Context(), e.Object(gadgetNamed("mine", both))) == nil
	})
	findings := e.preview(e.release(e.Name, converting(narrow("v1"), narrow("v2"))))
	e.wantFindings(findings, dropsOwner, "warning not-checked *gadgets.NAME.test: *conversion webhook")
}

func listsGadgets(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/gadgets")
}

func TestObjectsAreReadOnlyForAChangedSchemaAndMayBeUnreadable(t *testing.T) {
	e := beginWithoutControllers(t)
	e.mustApply(gadgetCRD(wide("v1")))
	var lists atomic.Int64
	e.connect(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if listsGadgets(r) {
			lists.Add(1)
			http.Error(w, "not for you", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}))
	e.mustApply(gadgetCRD(wide("v1")))
	e.mustApply(gadgetCRD(version("v1", size, "owner: {type: string, description: Who to ask.}")))
	if lists.Load() > 0 {
		t.Errorf("%d lists, though no schema has changed", lists.Load())
	}
	e.wantFindings(e.mustApply(gadgetCRD(narrow("v1"))).Findings, "warning not-checked CustomResourceDefinition/gadgets.NAME.test")
}
