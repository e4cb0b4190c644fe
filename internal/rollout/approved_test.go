package rollout_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
)

// dieAfter lets so many writes through and then no request, which leaves the cluster as a kill does.
func (e *env) dieAfter(writes int64) (died func() bool) {
	var seen atomic.Int64
	stop := e.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.Contains(r.URL.Path, "review") && !strings.Contains(r.URL.Path, "leases") {
			seen.Add(1)
		}
		if seen.Load() > writes {
			http.Error(w, "dead", http.StatusTeapot)
			return
		}
		next.ServeHTTP(w, r)
	})
	return func() bool {
		stop()
		lease := e.Object(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: NAME, name: staged-installer.NAME}}`)
		e.Check(client.IgnoreNotFound(e.Client.Delete(e.Context(), lease)))
		return seen.Load() > writes
	}
}

// Each run gets one write more than the one before, and finds what the last has left.
func TestSavedPlanIsFinishedAfterKills(t *testing.T) {
	for _, strategy := range []plan.Strategy{plan.InPlace, plan.Replacing} {
		t.Run(string(strategy), func(t *testing.T) {
			e := begin(t)
			revision := func(n int) []string {
				return []string{
					strings.Replace(serverDeployment, "image: ", fmt.Sprint("image: v", n), 1),
					named("v1", "ConfigMap", "fixed", fmt.Sprintf("immutable: true, data: {a: '%d'}", n)),
					named("v1", "Secret", "login", fmt.Sprintf("stringData: {a: password-%d}", n)),
					named("v1", "ServiceAccount", fmt.Sprint("only-in-", n), ""),
					named("batch/v1", "Job", "once", fmt.Sprintf(
						"spec: {ttlSecondsAfterFinished: 99, template: {spec: {restartPolicy: Never, containers: [{name: a, image: v%d}]}}}", n)),
				}
			}
			e.apply(revision(1)...)
			request := e.request(revision(2)...)
			request.Options.Strategy = strategy
			preview, err := e.installer.Preview(t.Context(), request)
			e.Check(err)
			saved, err := e.installer.Save(t.Context(), []*rollout.Preview{preview})
			e.Check(err)
			request.Approved = &saved.Releases[0]
			for writes := int64(1); ; writes++ {
				died := e.dieAfter(writes)
				result := e.installer.Apply(t.Context(), request)
				if !died() {
					if result.Err != nil || writes < 5 {
						t.Fatalf("run %d: %v; findings: %v", writes, result.Err, result.Findings)
					}
					break
				}
			}
			e.wantSettled(revision(2)...)
		})
	}
}
