package rollout_test

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

func volume(size string) string {
	return named("v1", "PersistentVolume", "NAME", `spec: {accessModes: [ReadWriteOnce], capacity: {storage: `+size+`}, hostPath: {path: /tmp/a}}`)
}

const autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: app},
	spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: app}, maxReplicas: 3}}`

// keepClearing stands in for the controllers that take Kubernetes' own finalizers off an object which is being deleted.
func (e *env) keepClearing(documents ...string) {
	e.inBackground(func(ctx context.Context) {
		for _, document := range documents {
			if o := e.peek(ctx, document); o != nil && o.GetDeletionTimestamp() != nil {
				o.SetFinalizers(nil)
				_ = e.Client.Update(ctx, o) // The next round tries again.
			}
		}
	})
}

func (e *env) inBackground(work func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { wait.UntilWithContext(e.Context(), work, 100*time.Millisecond) })
	e.Cleanup(running.Wait)
}

// peek is find for work that goes on until the test ends. It returns nil on an error too.
func (e *env) peek(ctx context.Context, document string) *object.Object {
	o := e.Object(document)
	if e.Client.Get(ctx, client.ObjectKey{Namespace: e.Name, Name: o.GetName()}, o) != nil {
		return nil
	}
	return o
}

func (e *env) bind(claim string) {
	e.Check(e.edit(claim, `spec: {volumeName: a}`))
	e.Check(e.Client.Status().Patch(e.Context(), e.find(claim), client.RawPatch(types.MergePatchType, []byte(`{"status":{"phase":"Bound"}}`))))
}

// intercept sends the installer's requests through a proxy.
func (e *env) intercept(handle func(http.ResponseWriter, *http.Request, http.Handler)) (stop func()) {
	direct := e.installer.Client
	proxied, err := cluster.New(e.Proxy(direct.Config, handle))
	e.Check(err)
	e.installer.Client = proxied
	return func() { e.installer.Client = direct }
}

func TestEditsThatProtectVolumesStay(t *testing.T) {
	const (
		policy = "/spec/persistentVolumeClaimRetentionPolicy/"
		both   = `persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete},`
		retain = `spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Retain, whenDeleted: Retain}}`
	)
	retained := []string{policy + "whenScaled", "Retain", policy + "whenDeleted", "Retain"}
	for name, test := range map[string]struct {
		beside, from, edit, to string
		strategy               plan.Strategy
		// want holds pairs of a JSON pointer and its value.
		want  []string
		edits int
	}{
		"retained, beside an HPA":  {beside: autoscaler, from: statefulSet(both, "1Gi"), edit: retain, to: statefulSet(both, "1Gi"), want: retained, edits: 2},
		"retained, and re-created": {from: statefulSet(both, "1Gi"), edit: retain, to: statefulSet(both, "2Gi"), want: retained, edits: 2},
		"retained, and replaced": {
			from: statefulSet(both, "1Gi"), edit: retain, to: statefulSet(both, "2Gi"), strategy: plan.Replacing, want: retained, edits: 2,
		},
		"other size and ordinals, and re-created": {
			from: statefulSet("replicas: 1, "+deleting, "1Gi"), edit: `spec: {replicas: 3, ordinals: {start: 5}}`,
			to: statefulSet("replicas: 1, "+deleting, "2Gi"), want: []string{"/spec/replicas", "3", "/spec/ordinals/start", "5"}, edits: 2,
		},
		"scaled up, where the release deletes claims no more": {
			from: statefulSet("replicas: 1, "+deleting, "1Gi"), edit: `spec: {replicas: 3}`,
			to: statefulSet("replicas: 1,", "1Gi"), want: []string{"/spec/replicas", "1", policy + "whenScaled", "Retain"},
		},
		"a grown volume": {
			from: volume("1Gi"), edit: `spec: {capacity: {storage: 10Gi}}`, to: volume("2Gi"), want: []string{"/spec/capacity/storage", "10Gi"}, edits: 1,
		},
		"a volume that the release makes smaller": {from: volume("2Gi"), edit: `{}`, to: volume("1Gi"), want: []string{"/spec/capacity/storage", "1Gi"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			e.keepClearing(test.from)
			e.apply(test.beside, test.from)
			e.Check(e.edit(test.from, test.edit))
			request := e.request(test.beside, test.to)
			request.Options.Strategy = cmp.Or(test.strategy, plan.InPlace)
			if result := e.installer.Apply(t.Context(), request); result.Err != nil || len(result.Edits) != test.edits {
				t.Fatalf("got %v, findings: %v, edits: %v", result.Err, result.Findings, result.Edits)
			}
			e.wantSettled(test.beside, test.to)
			for pair := range slices.Chunk(test.want, 2) {
				if got := e.field(test.to, pair[0]); got != pair[1] {
					t.Errorf("%s is %s, want %s", pair[0], got, pair[1])
				}
			}
		})
	}
}

func TestSizeThatProtectsVolumesOutlivesARunThatEndsAfterTheDelete(t *testing.T) {
	e := begin(t)
	from, to := statefulSet("replicas: 1, "+deleting, "1Gi"), statefulSet("replicas: 1, "+deleting, "2Gi")
	e.keepClearing(from)
	e.apply(from)
	e.Check(e.edit(from, `spec: {replicas: 3}`))
	stop := e.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if apiserver.IsWrite(r) && r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/statefulsets/") {
			http.Error(w, "killed", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
	if result := e.try(to); result.Err == nil || e.find(to) != nil {
		t.Fatalf("got %v, changes: %v", result.Err, result.Changes)
	}
	stop()
	if e.apply(to); e.field(to, "/spec/replicas") != "3" {
		t.Errorf("got %v", e.find(to))
	}
}

func TestClaimThatNeverHadAVolumeIsMadeAnew(t *testing.T) {
	e := begin(t)
	e.keepClearing(claim(""))
	e.Create(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: NAME, name: data},
		spec: {` + strings.Replace(claimSpec("2Gi"), "NAME", "typo", 1) + `}}`)
	for _, size := range []string{"2Gi", "1Gi"} {
		request := e.request(lateClass, claim(claimSpec(size)))
		request.SkipChecks = []string{string(check.AdoptionChangesSettings)}
		e.succeeds(e.installer.Apply(t.Context(), request))
		e.wantSettled(lateClass, claim(claimSpec(size)))
		if e.field(claim(""), "/spec/storageClassName") != e.Name || e.field(claim(""), "/spec/resources/requests/storage") != size {
			t.Errorf("got %v", e.find(claim("")))
		}
	}
}

func TestClaimThatGetsAVolumeDuringTheRunIsNotDeleted(t *testing.T) {
	e := begin(t)
	e.apply(lateClass, claim(claimSpec("1Gi")))
	var bind sync.Once
	e.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "/persistentvolumeclaims/") {
			bind.Do(func() { e.bind(claim("")) })
		}
		next.ServeHTTP(w, r)
	})
	result := e.try(lateClass, claim(claimSpec("1Gi")+", volumeMode: Block"))
	_, refused := errors.AsType[check.Refusal](result.Err)
	if live := e.find(claim("")); result.Err == nil || refused || live.GetDeletionTimestamp() != nil {
		t.Errorf("got %v, and the claim %v", result.Err, live)
	}
}

func TestScaleDownThatDeletesAMarkedClaimIsRefused(t *testing.T) {
	three := statefulSet("replicas: 3, "+deleting, "1Gi")
	for name, test := range map[string]struct {
		to      string
		refused bool
	}{
		"fewer pods":               {statefulSet("replicas: 1, "+deleting, "1Gi"), true},
		"the default size":         {statefulSet(deleting, "1Gi"), true},
		"later ordinals":           {statefulSet("replicas: 3, ordinals: {start: 2}, "+deleting, "1Gi"), true},
		"fewer pods, re-created":   {statefulSet("replicas: 1, "+deleting, "2Gi"), true},
		"only an unmarked claim":   {statefulSet("replicas: 2, "+deleting, "1Gi"), false},
		"claims that are retained": {statefulSet("replicas: 1,", "1Gi"), false},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			e.apply(three)
			for name, marks := range map[string]string{"data-app-1": object.PruneAnnotation + ": disabled", "data-app-2": ""} {
				e.Create(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: NAME, name: ` + name + `, annotations: {` + marks + `}},
  spec: {` + claimSpec("1Gi") + `}}`)
			}
			if !test.refused {
				e.apply(test.to)
				return
			}
			result := e.try(test.to)
			e.wantFindings(slices.DeleteFunc(result.Findings, func(f check.Finding) bool { return f.Severity != check.Error }),
				"would-lose-data*let pods go*PersistentVolumeClaim/NAME/data-app-1")
			if size := e.field(three, "/spec/replicas"); result.Err == nil || size != "3" {
				t.Errorf("got %v, and %s replicas", result.Err, size)
			}
		})
	}
}

func TestScaleDownIsRefusedIfItsClaimsCannotBeRead(t *testing.T) {
	for name, size := range map[string]string{"in place": "1Gi", "re-created": "2Gi"} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			three := statefulSet("replicas: 3, "+deleting, "1Gi")
			e.apply(three)
			e.connect(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if strings.HasSuffix(r.URL.Path, "/persistentvolumeclaims") {
					http.Error(w, `User "dev" cannot list resource "persistentvolumeclaims"`, http.StatusForbidden)
					return
				}
				next.ServeHTTP(w, r)
			}))
			result := e.try(statefulSet("replicas: 1, "+deleting, size))
			e.wantFindings(slices.DeleteFunc(result.Findings, func(f check.Finding) bool { return f.Severity != check.Error }),
				"would-lose-data*it would be scaled down*cannot list")
			if size := e.field(three, "/spec/replicas"); result.Err == nil || size != "3" {
				t.Errorf("got %v, and %s replicas", result.Err, size)
			}
		})
	}
}
