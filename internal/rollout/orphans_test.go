package rollout_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
)

func workloadAs(name, account string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: NAME, name: ` + name + `}, spec: {
		selector: {matchLabels: {app: ` + name + `}}, template: {metadata: {labels: {app: ` + name + `}},
		spec: {serviceAccountName: ` + account + `, containers: [{name: app, image: app}]}}}}`
}

const rights = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: controller},
	rules: [{apiGroups: [NAME.test, ""], resources: [gadgets, configmaps], verbs: [update]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: controller},
	roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: controller},
	subjects: [{kind: ServiceAccount, name: controller}]}`

func finalized(manifest, finalizer string) string {
	return strings.Replace(manifest, "metadata: {", "metadata: {finalizers: ["+finalizer+"], ", 1)
}

func TestControllerOutlivesTheDroppedObjectsThatNeedIt(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"in-place", "replace", "uninstall"} {
		t.Run(way, func(t *testing.T) {
			e := beginWithoutControllers(t)
			e.RunControllers(e.Name)
			held := finalized(placedConfigMap("held", ""), "NAME.test/cleanup")
			e.mustApply(gadgetCRD(wide("v1")), workloadAs("controller", "controller"), held)
			e.Create(finalized(gadgetNamed("mine", both), "NAME.test/cleanup"))
			var looks atomic.Int64
			e.connect(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				switch live := e.Live(e.Object(held)); {
				case live == nil:
				case r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "/deployments/controller"):
					t.Error("the controller went first")
				case strings.HasSuffix(r.URL.Path, "/held") && live.GetDeletionTimestamp() != nil && looks.Add(1) == 4:
					e.merge(live, `{"metadata": {"finalizers": null}}`)
				}
				next.ServeHTTP(w, r)
			}))
			request := e.release(e.Name, gadgetCRD(wide("v1")))
			request.Options.Strategy = plan.Strategy(way)
			run := func() *rollout.Result { return e.installer.Apply(e.Context(), request) }
			if way == "uninstall" {
				run = func() *rollout.Result { return e.installer.Uninstall(e.Context(), e.uninstallRequest()) }
			}
			e.wantFindings(e.succeeds(run()).Findings,
				"warning finalizer-orphaned Gadget/NAME/mine: *NAME.test/cleanup*Deployment/NAME/controller")
			if mine := e.Live(e.Object(gadgetNamed("mine", ""))); mine == nil || mine.GetDeletionTimestamp() != nil {
				t.Errorf("the user's object is %v", mine)
			}
		})
	}
}

func TestOrphansAreFoundByTheControllersRights(t *testing.T) {
	e := beginWithoutControllers(t)
	e.RunControllers(e.Name)
	base, controller, page := gadgetCRD(wide("v1")), workloadAs("controller", "controller"), workloadAs("page", "page")
	e.mustApply(base, rights, controller, page)
	e.Create(gadgetNamed("plain", both))
	e.Create(finalized(gadgetNamed("mine", both), "NAME.test/cleanup"))
	e.Create(finalized(placedConfigMap("watched", ""), "NAME.test/cleanup"))
	e.Create(finalized(placedConfigMap("others", ""), "other.test/cleanup"))
	e.wantFindings(e.preview(e.release(e.Name, base, rights, controller)))
	e.wantFindings(e.preview(e.release(e.Name, base, rights, page, workloadAs("renamed", "controller"))))
	e.wantFindings(e.preview(e.release(e.Name, base, rights, page)),
		"warning finalizer-orphaned ConfigMap/NAME/watched", "warning finalizer-orphaned Gadget/NAME/mine")
}
