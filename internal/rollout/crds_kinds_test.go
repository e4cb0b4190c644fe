package rollout_test

import (
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/rollout"
)

// define stands in for a controller that makes a CRD.
func (e *env) define(kind, group string) {
	plural := strings.ToLower(kind) + "s"
	e.Create(strings.NewReplacer("gadgets", plural, "Gadget", kind, "NAME.test", group).Replace(gadgetCRD(wide("v1"))))
}

func ofKind(kind, group, spec string) string {
	return strings.NewReplacer("Gadget", kind, "NAME.test", group).Replace(gadgetNamed("one", spec))
}

func TestKindsThatAnotherReleasesControllerDefinesAreAwaited(t *testing.T) {
	e := beginWithoutControllers(t)
	e.succeeds(e.installer.Apply(e.Context(), e.release("controller", gadgetCRD(wide("v1")))))
	template := gadgetNamed("template", "size: Policy")
	policy, rule := ofKind("Policy", "late.NAME.test", "size: Rule"), ofKind("Rule", "late.NAME.test", "")
	done := make(chan *rollout.Result, 1)
	request := e.release(e.Name, template, policy, rule)
	request.SkipChecks = []string{"not-checked"} // These kinds have no status.
	go func() { done <- e.installer.Apply(e.Context(), request) }()
	for _, next := range []struct{ definer, kind string }{{template, "Policy"}, {policy, "Rule"}} {
		e.Eventually("the definer of "+next.kind+" exists", func() bool {
			o := e.Object(next.definer)
			get := e.Typed.Discovery().RESTClient().Get().AbsPath("/apis", o.GetAPIVersion()).
				Namespace(e.Name).Resource(strings.ToLower(o.GetKind()) + "s").Name(o.GetName())
			return len(done) > 0 || get.Do(e.Context()).Error() == nil
		})
		e.define(next.kind, "late.NAME.test")
	}
	e.wantFindings(e.succeeds(<-done).Findings, "warning kind-not-served-yet Policy", "warning kind-not-served-yet Rule")
}

func TestKindThatNothingCanDefineIsRefused(t *testing.T) {
	e := beginWithoutControllers(t)
	e.succeeds(e.installer.Apply(e.Context(), e.release("controller", gadgetCRD(wide("v1")))))
	const refused, awaited = "error api-not-served", "warning kind-not-served-yet"
	other, late := gadgetNamed("other", both), ofKind("Rule", "late.NAME.test", "")
	e.Eventually("Gadgets are discovered", func() bool { return len(e.preview(e.release(e.Name, other))) == 0 })
	e.wantFindings(e.preview(e.release(e.Name, late)), refused)
	e.wantFindings(e.preview(e.release(e.Name, other, ofKind("Gagdet", "NAME.test", ""))), refused)
	e.wantFindings(e.preview(e.release(e.Name, other, gadgetNamed("one", both, "v9"))), refused)
	e.wantFindings(e.preview(e.release(e.Name, other, late)), awaited)
	dependent := e.release(e.Name, late)
	dependent.Release.DependsOn = []string{"controller"}
	e.wantFindings(e.preview(dependent), awaited)
}
