package crds

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/staged-installer/installer/internal/plan"
)

func workload(name, account string) string {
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
			e := begin(t)
			e.RunControllers(e.Name)
			held := finalized(configMap("held", ""), "NAME.test/cleanup")
			e.apply(crd(wide("v1")), workload("controller", "controller"), held)
			e.Create(finalized(gadget("mine", both), "NAME.test/cleanup"))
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
			request := e.release(e.Name, crd(wide("v1")))
			run := e.installer.Apply
			if request.Options.Strategy = plan.Strategy(way); way == "uninstall" {
				run, request.Release.Documents = e.installer.Uninstall, nil
			}
			e.wantFindings(e.succeeds(run(e.Context(), request)).Findings,
				"warning finalizer-orphaned Gadget/NAME/mine: *NAME.test/cleanup*Deployment/NAME/controller")
			if mine := e.Live(e.Object(gadget("mine", ""))); mine == nil || mine.GetDeletionTimestamp() != nil {
				t.Errorf("the user's object is %v", mine)
			}
		})
	}
}

func TestOrphansAreFoundByTheControllersRights(t *testing.T) {
	e := begin(t)
	e.RunControllers(e.Name)
	base, controller, page := crd(wide("v1")), workload("controller", "controller"), workload("page", "page")
	e.apply(base, rights, controller, page)
	e.Create(gadget("plain", both))
	e.Create(finalized(gadget("mine", both), "NAME.test/cleanup"))
	e.Create(finalized(configMap("watched", ""), "NAME.test/cleanup"))
	e.Create(finalized(configMap("others", ""), "other.test/cleanup"))
	e.wantFindings(e.preview(e.release(e.Name, base, rights, controller)))
	e.wantFindings(e.preview(e.release(e.Name, base, rights, page, workload("renamed", "controller"))))
	e.wantFindings(e.preview(e.release(e.Name, base, rights, page)),
		"warning finalizer-orphaned ConfigMap/NAME/watched", "warning finalizer-orphaned Gadget/NAME/mine")
}
