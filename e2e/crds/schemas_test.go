package crds

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/rollout"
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
	defaulted := crd(version("v1", size, "owner: {type: string, default: nobody}"))
	for name, test := range map[string]struct{ from, to, mine, want string }{
		"a used field goes":    {crd(wide("v1")), crd(narrow("v1")), gadget("mine", both), dropsOwner},
		"an unused field goes": {crd(wide("v1")), crd(narrow("v1")), gadget("mine", "size: big"), ""},
		"a field in a list goes": {
			crd(version("v1", fmt.Sprintf(parts, owner))), crd(version("v1", fmt.Sprintf(parts, size))),
			gadget("mine", "parts: [{}, {owner: a}]"), "error crd-drops-data *spec.parts[1].owner"},
		"a field with its default goes": {defaulted, crd(narrow("v1")), gadget("mine", "size: big"), ""},
		"a field off its default goes":  {defaulted, crd(narrow("v1")), gadget("mine", both), dropsOwner},
		"unknown fields are kept no more": {
			crd(version("v1", "free: {type: object, x-kubernetes-preserve-unknown-fields: true}")),
			crd(version("v1", "free: {type: object}")), gadget("mine", "free: {a: b}"), "error crd-drops-data *spec.free.a"},
		"a value is allowed no more": {crd(narrow("v1")), crd(version("v1", "size: {type: string, enum: [small]}")),
			gadget("mine", "size: big"), invalid + "spec.size"},
		"a new CEL rule": {crd(narrow("v1")),
			crd(version("v1", `size: {type: string, x-kubernetes-validations: [{rule: "self != 'big'", message: too big}]}`)),
			gadget("mine", "size: big"), invalid + "spec.size: too big"},
		"a new required field has a default": {crd(narrow("v1")),
			strings.Replace(defaulted, "spec: {type: object,", "spec: {type: object, required: [owner],", 1),
			gadget("mine", "size: big"), ""},
		"a new storage version lacks a field": {
			crd(wide("v1")), crd(narrow("v2"), wide("v1")), gadget("mine", both), dropsOwner},
		"storage moves to a version that lacks a field": {
			crd(wide("v1"), narrow("v2")), crd(narrow("v2"), wide("v1")), gadget("mine", both), dropsOwner},
		"a migration passes through a version that lacks a field": {
			crd(wide("v1"), narrow("v2")), crd(wide("v2")), gadget("mine", both), dropsOwner},
		"a migration to a new version that lacks a field": {
			crd(wide("v1")), crd(narrow("v2")), gadget("mine", both), dropsOwner},
		"a version that nobody writes loses a field": {
			crd(wide("v1"), wide("v2")), crd(wide("v1"), narrow("v2")), gadget("mine", both), ""},
		"the version that its owner writes is served no more": {
			crd(wide("v1")), crd(unserved(wide("v1")), narrow("v2")), gadget("mine", both), dropsOwner},
		"a version that nobody writes is served no more": {
			crd(wide("v1"), wide("v3")), crd(wide("v1"), narrow("v2")), gadget("mine", both), ""},
		"a stored version that is not served loses a field": {
			crd(unserved(wide("v1")), wide("v2")), crd(unserved(narrow("v1")), wide("v2")), gadget("mine", both, "v2"), dropsOwner},
		"no served version shows the field that goes": {
			crd(unserved(wide("v1")), narrow("v2")), crd(unserved(narrow("v1")), narrow("v2")), gadget("mine", "size: big", "v2"),
			"warning not-checked *v1 is not served"},
		"a field becomes an embedded resource": {
			crd(version("v1", fmt.Sprintf(template, false))), crd(version("v1", fmt.Sprintf(template, true))),
			gadget("mine", "template: {apiVersion: v1, kind: A, metadata: {name: a, owner: a}}"),
			"error crd-drops-data *its spec.template.metadata.owner"},
		"the version that its owner writes loses a field": {
			crd(wide("v1"), wide("v2")), crd(wide("v1"), narrow("v2")), gadget("mine", both, "v2"), dropsOwner},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			e.apply(test.from)
			e.Create(test.mine)
			request := e.release(e.Name, test.to)
			request.Options.MigrateStorage = true
			e.wantFindings(e.preview(request), slices.Collect(strings.Lines(test.want))...)
		})
	}
}

func TestRollbackThatDropsDataIsRefusedUnlessSkipped(t *testing.T) {
	e := begin(t)
	e.apply(crd(narrow("v1")))
	e.apply(crd(wide("v1")))
	e.Eventually("the new field is served", func() bool {
		return e.Client.Create(e.Context(), e.Object(gadget("mine", both)), client.FieldValidation("Strict")) == nil
	})
	config, writes := e.RecordWrites(e.Config)
	e.connect(config)
	request := e.release(e.Name, crd(wide("v1")))
	result := e.installer.Rollback(e.Context(), request, 0)
	if _, refused := errors.AsType[rollout.Refusal](result.Err); !refused || len(writes()) > 0 {
		t.Errorf("got %v after the writes %v", result.Err, writes())
	}
	e.wantFindings(result.Findings, dropsOwner)
	request.Options.SkipChecks = []string{"crd-drops-data"}
	e.succeeds(e.installer.Rollback(e.Context(), request, 0))
}

func TestTheReleaseMayDropItsOwnValuesButNotOthers(t *testing.T) {
	e := begin(t)
	e.apply(crd(wide("v1")), gadget("rewritten", both), gadget("pruned", both), gadget("mine", "size: big"))
	mine := e.Object(gadget("mine", ""))
	e.merge(mine, `{"spec": {"owner": "me"}}`)
	next := []string{crd(narrow("v1")), gadget("rewritten", "size: big"), gadget("mine", "size: small")}
	e.wantFindings(e.preview(e.release(e.Name, next...)), dropsOwner)
	e.merge(mine, `{"spec": {"owner": null}}`)
	e.wantFindings(e.apply(next...).Findings)
}

func TestShippedResourceThatIsWrittenInANarrowerVersion(t *testing.T) {
	t.Parallel()
	two := crd(wide("v1"), narrow("v2"))
	for name, test := range map[string]struct{ others, from, to string }{
		"a new version":                    {from: crd(wide("v1")), to: two},
		"a version that was served before": {from: two, to: two},
		"a CRD from outside the release":   {others: two},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			if test.others != "" {
				e.applyAll(e.release("others", test.others))
			}
			e.apply(test.from, gadget("mine", "size: big"), gadget("untouched", both))
			e.merge(e.Object(gadget("mine", "")), `{"spec": {"owner": "me"}}`)
			next := e.release(e.Name, test.to, gadget("mine", "size: small", "v2"), gadget("untouched", "size: big", "v2"))
			e.wantFindings(e.preview(next), dropsOwner)
		})
	}
}

func TestObjectsThatHaveLostTheirManagedFields(t *testing.T) {
	e := begin(t)
	e.apply(crd(wide("v1"), wide("v2")), gadget("shipped", both))
	e.merge(e.Create(gadget("mine", both, "v2")), loseManagedFields)
	e.merge(e.Object(gadget("shipped", "")), loseManagedFields)
	e.wantFindings(e.preview(e.release(e.Name, crd(wide("v1"), narrow("v2")), gadget("shipped", "size: big"))), dropsOwner)
}

func TestUsersFieldInAResourceThatHelmInstalled(t *testing.T) {
	t.Parallel()
	for name, patches := range map[string][]string{
		"set by kubectl apply":  {`{"spec": {"owner": "me"}}`},
		"without managedFields": {`{"spec": {"owner": "me"}}`, loseManagedFields},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			shipped := gadget("mine", "size: big")
			e.Check(e.Client.Create(e.Context(), e.Object(crd(wide("v1"))), client.FieldOwner("helm")))
			e.Eventually("the kind is served", func() bool {
				return e.Client.Create(e.Context(), e.Object(shipped), client.FieldOwner("helm")) == nil
			})
			for _, patch := range patches {
				e.mergeAs(kubectlApply, e.Object(shipped), patch)
			}
			e.wantFindings(e.preview(e.release(e.Name, crd(narrow("v1")), shipped)), dropsOwner)
			e.apply(crd(wide("v1")), shipped)
			e.apply(crd(wide("v1")), gadget("mine", "size: small"))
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
	e := begin(t)
	e.Check(e.Client.Create(e.Context(), e.Object(crd(wide("v1"))), client.FieldOwner("helm")))
	e.Eventually("the kind is served", func() bool {
		return e.Client.Create(e.Context(), e.Object(gadget("shipped", both)), client.FieldOwner("helm")) == nil
	})
	for n := range 8 {
		e.Create(gadget(fmt.Sprint("mine-", n), both))
	}
	e.connect(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if listsGadgets(r) {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=500", "limit=2", 1)
		}
		next.ServeHTTP(w, r)
	}))
	const drops = "error crd-drops-data Gadget/NAME/mine-*spec.owner"
	e.wantFindings(e.preview(e.release(e.Name, crd(narrow("v1")), gadget("shipped", "size: big"))),
		drops, drops, drops, drops, drops+"; 3 more objects")
}

func TestOnlyTheStoredVersionIsCheckedWhileConversionFails(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "converter")
	server.Down()
	converting := func(versions ...string) string {
		return strings.Replace(crd(versions...), "scope:", `conversion: {strategy: Webhook, webhook: {
			conversionReviewVersions: [v1], clientConfig: {url: "`+server.URL+`"}}}, scope:`, 1)
	}
	e.Check(e.Client.Create(e.Context(), e.Object(converting(wide("v1"), wide("v2"))), client.FieldOwner("helm")))
	e.Eventually("the kind is served", func() bool {
		return e.Client.Create(e.Context(), e.Object(gadget("mine", both))) == nil
	})
	findings := e.preview(e.release(e.Name, converting(narrow("v1"), narrow("v2"))))
	e.wantFindings(findings, dropsOwner, "warning not-checked *gadgets.NAME.test: *conversion webhook")
}

func listsGadgets(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/gadgets")
}

func TestObjectsAreReadOnlyForAChangedSchemaAndMayBeUnreadable(t *testing.T) {
	e := begin(t)
	e.apply(crd(wide("v1")))
	var lists atomic.Int64
	e.connect(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if listsGadgets(r) {
			lists.Add(1)
			http.Error(w, "not for you", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}))
	e.apply(crd(wide("v1")))
	e.apply(crd(version("v1", size, "owner: {type: string, description: Who to ask.}")))
	if lists.Load() > 0 {
		t.Errorf("%d lists, though no schema has changed", lists.Load())
	}
	e.wantFindings(e.apply(crd(narrow("v1"))).Findings, "warning not-checked CustomResourceDefinition/gadgets.NAME.test")
}
