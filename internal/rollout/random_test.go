package rollout_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
)

var seeds = flag.Uint64("seeds", 18, "how many random pairs of revisions to try")

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// history is what happens to one object. A revision that leaves it out has "".
type history struct {
	first, second string
	edits         []string
}

func (k kind) draw(random *rand.Rand) string {
	text := k.text
	for _, slot := range k.slots {
		text = strings.Replace(text, "%s", pick(random, slot...), 1)
	}
	if random.IntN(8) == 0 {
		return ""
	}
	return text
}

// drawHistories takes a third of the kinds, so that a seed is quick and any three in a row cover all.
func drawHistories(seed uint64, random *rand.Rand) (histories []history, first, second []string) {
	for _, n := range rand.New(rand.NewPCG(seed/3, 1)).Perm(len(kinds))[int(seed%3)*len(kinds)/3 : int(seed%3+1)*len(kinds)/3] {
		k := kinds[n]
		h := history{first: k.draw(random), second: k.draw(random)}
		for h.first != "" && len(h.edits) < 3 && random.IntN(3) > 0 {
			h.edits = append(h.edits, pick(random, slices.Concat(k.edits, k.edits, anyEdits)...))
		}
		histories, first, second = append(histories, h), append(first, h.first), append(second, h.second)
	}
	return histories, append(first, lateClass), append(second, lateClass)
}

func TestRandomRevisionsConvergeOrAreRefusedBeforeTheFirstWrite(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			e, random := begin(t), rand.New(rand.NewPCG(seed, 0))
			histories, first, second := drawHistories(seed, random)
			e.keepClearing(claim(""))
			e.keepReady(slices.Concat(first, second))
			e.apply(first...)
			for _, h := range histories {
				t.Logf("from %s\nedits %q\nto %s", h.first, h.edits, h.second)
				for _, edit := range h.edits {
					e.editAnyhow(pick(random, "kubectl-edit", "kubectl-client-side-apply", "k9s"), h.first, edit)
				}
			}
			wantData, before := e.noteData(histories), len(e.writes())
			request := e.request(second...)
			request.Options.Strategy = pick(random, plan.InPlace, plan.InPlace, plan.InPlace, plan.Replacing)
			result := e.installer.Apply(e.Context(), request)
			wantData()
			if _, refused := errors.AsType[check.Refusal](result.Err); refused && len(e.writes()) == before {
				// Only a claim with a volume may have neither an update nor a re-create.
				if finding := result.Findings[0]; !strings.HasPrefix(finding.Object, "PersistentVolumeClaim/") || !e.isBound(claim("")) {
					t.Errorf("refused: %v", finding)
				}
				return
			}
			if result.Err != nil {
				t.Fatalf("%s: %v; findings: %v", request.Options.Strategy, result.Err, result.Findings)
			}
			e.wantSettled(second...)
			e.wantShipped(request, result)
		})
	}
}

// editAnyhow leaves out an edit that the server refuses, or whose object is gone.
func (e *env) editAnyhow(manager, document, edit string) {
	switch live := e.find(document); {
	case live == nil, live.GetDeletionTimestamp() != nil:
	case edit == bound:
		e.bind(document)
	case edit == deleted:
		// A volume has a finalizer, and a run would rightly wait for that.
		if len(live.GetFinalizers()) == 0 {
			e.Check(e.Client.Delete(e.Context(), live, client.PropagationPolicy("Background")))
		}
	default:
		if err := e.editAs(manager, live, edit); err != nil {
			e.Logf("left out %s: %v", edit, err)
		}
	}
}

func (e *env) editAs(manager string, live *object.Object, edit string) error {
	patch, err := yaml.YAMLToJSON([]byte(edit))
	e.Check(err)
	kind := types.MergePatchType
	if strings.HasPrefix(edit, "[") {
		kind = types.JSONPatchType
	}
	return e.Client.Patch(e.Context(), live, client.RawPatch(kind, patch), client.FieldOwner(manager))
}

func (e *env) isBound(claim string) bool {
	return e.find(claim) != nil && e.field(claim, "/status/phase") == "Bound"
}

// noteData returns a check that the edited keys and the volumes which exist now are still there.
func (e *env) noteData(histories []history) (check func()) {
	type datum struct{ document, pointer, value string }
	var data []datum
	for _, h := range histories {
		if h.first == "" || e.find(h.first) == nil {
			continue
		}
		live := e.find(h.first)
		for key, value := range object.StringMap(live.Object, "data") {
			if value == "mine" || value == "bWluZQ==" {
				data = append(data, datum{h.first, "/data/" + key, value})
			}
		}
		if object.RefOf(live).Is(object.Volume) || e.isBound(h.first) {
			data = append(data, datum{h.first, "/metadata/uid", string(live.GetUID())})
		}
	}
	return func() {
		for _, d := range data {
			if e.find(d.document) == nil || e.field(d.document, d.pointer) != d.value {
				e.Errorf("lost %s of %s", d.pointer, d.document)
			}
		}
	}
}

// keepReady stands in for the kubelet, and for the controllers of the workloads that RunControllers leaves out.
func (e *env) keepReady(documents []string) {
	documents = slices.DeleteFunc(documents, func(document string) bool {
		return document == "" || !object.RefOf(e.Object(document)).Is(object.Pod, object.DaemonSet, object.ReplicaSet, object.ReplicationController)
	})
	e.inBackground(func(ctx context.Context) {
		for _, document := range documents {
			o := e.peek(ctx, document)
			if o == nil || (object.Int(o.Object, 0, "status", "observedGeneration") == o.GetGeneration() && o.GetGeneration() > 0) {
				continue
			}
			status := map[string]any{"observedGeneration": o.GetGeneration()}
			counts := []string{"replicas", "readyReplicas", "availableReplicas", "fullyLabeledReplicas"}
			switch object.KindOf(o) {
			case object.Pod:
				counts, status["phase"], status["conditions"] = nil, "Running", []any{map[string]any{"type": "Ready", "status": "True"}}
			case object.DaemonSet:
				counts = []string{"desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled", "numberReady", "numberAvailable"}
			}
			for _, count := range counts {
				status[count] = object.Int(o.Object, 1, "spec", "replicas")
			}
			for key, value := range status {
				object.Set(o.Object, value, "status", key)
			}
			_ = e.Client.Status().Update(ctx, o, client.FieldOwner("kube-controller-manager")) // The next round tries again.
		}
	})
}

// wantShipped compares each live object with the release, apart from the edits that the result lists.
func (e *env) wantShipped(request rollout.ApplyRequest, result *rollout.Result) {
	for _, document := range request.Release.Documents {
		shipped := document.Object.DeepCopy()
		for _, edit := range result.Edits {
			if edit.Object.Kind == shipped.GetKind() {
				object.Remove(shipped.Object, append([]string{edit.Field}, strings.Split(edit.Key, ".")...)...)
			}
		}
		located := shipped.DeepCopy()
		located.SetNamespace(e.Name)
		if fields := object.NotApplied(shipped, e.Live(located)); len(fields) > 0 {
			e.Errorf("%s differs in %v", object.RefOf(shipped), fields)
		}
	}
}
