package plan

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Analysis is what a planner has worked out about a release and its cluster.
// Checks and reports read it. The executor does not.
type Analysis struct {
	Input
	Digest  string
	Manager string
	// Admission describes the cluster once the release's Namespaces and CRDs are written.
	Admission Admission

	Targets []*Target
	// ShippedHooks are those of all events, and Hooks those of this run's.
	ShippedHooks []Desired
	Hooks        []*Hook
	Dropped      []Dropped
	// Terminating are the objects whose deletion must end before a plan holds.
	Terminating []*object.Object
	// Replaces means that the run deletes and re-creates the release.
	Replaces bool
	// Repairs means that the run only brings back what is missing.
	Repairs bool

	// Losses is the verdict on the finished plan, which must not run if it has any.
	Losses []Loss
	Spared []Spared

	Ownership Ownership
	// Webhooks are the release's own: the live ones, and the shipped ones that are new.
	Webhooks []webhook.Webhook
	// Remaining are those that the release neither drops nor disables, and those that it shares with their owner.
	Remaining []webhook.Webhook
	// Foreign are other webhooks that guard a planned write.
	Foreign []webhook.Webhook
	Servers []Server
	Cycles  []Cycle

	targets map[object.Ref]*Target
	hookRun *HookRun
	judge   *safety.Judge
	// lookups are those that package safety has asked for.
	lookups map[safety.Lookup]bool
	// uninstalls means that the run removes the release, and records that the plan has a Record.
	uninstalls, records bool
	droppedWebhooks     []webhook.Webhook
	// forgotten are inventory entries that need no step.
	forgotten []object.Ref
	// drained are the workloads whose pods must be gone before a teardown goes on.
	drained []object.Ref
	grace   time.Duration
	// changesJudges means that the run changes the release's own policies or quotas.
	changesJudges bool
	// rivals are the kinds of which one object may hold what another needs.
	rivals map[schema.GroupKind]bool
	// templates holds, for a kind, the updates that may change its schema.
	templates map[schema.GroupKind][]*Target
	// heals means that the run may remove the cause of a crash loop.
	heals bool
}

// analyse pairs each object of the release with what is known of it. Nothing is decided yet.
func analyse(input Input, manager string) *Analysis {
	a := &Analysis{
		Input: input, Digest: Digest(input.Desired), Manager: manager, targets: map[object.Ref]*Target{},
		lookups: map[safety.Lookup]bool{},
		Admission: Admission{
			APIs: input.Snapshot.APIs.WithCRDs(input.Release.CRDs()), Namespaces: input.Snapshot.Namespaces,
		},
	}
	var desired []Desired
	if input.Options.CreateNamespace {
		for _, name := range input.MissingNamespaces() {
			desired = append(desired, impliedNamespace(name))
		}
	}
	autoscalers, aggregated := input.autoscalers(), aggregatedGroups(input.Desired)
	for _, d := range append(desired, input.Desired...) {
		if d.Hook {
			if a.ShippedHooks = append(a.ShippedHooks, d); !a.followsCertificate(d) {
				continue
			}
		}
		t := newTarget(d, input, manager)
		t.Stage = stageOf(d, aggregated)
		if d.Ref.KeepsPodsRunning() {
			t.autoscaler = object.AutoscalerOf(autoscalers, d.Ref)
		}
		a.Targets, a.targets[d.Ref] = append(a.Targets, t), t
	}
	return a
}

// conclude works out what follows from the decisions.
func (a *Analysis) conclude() {
	a.Terminating, a.Cycles = findTerminating(a), findCycles(a, nil)
	for _, hook := range a.Snapshot.Webhooks {
		guardsAWrite := func(t *Target) bool { return t.writes() && a.guardsWrite(hook, t) }
		if hook.Blocks() && !a.Uses(hook) && slices.ContainsFunc(a.Targets, guardsAWrite) {
			a.Foreign = append(a.Foreign, hook)
		}
	}
}

func findTerminating(a *Analysis) (terminating []*object.Object) {
	refs := map[object.Ref]bool{}
	for _, t := range a.Targets {
		if t.Action != Postpone && (!t.Ref.Is(object.Job) || t.Action != "") {
			refs[t.Ref] = true
		}
		refs[object.NewRef(object.Namespace, "", t.Ref.Namespace)] = true
	}
	for _, ref := range object.SortedRefs(refs) {
		if live := a.Snapshot.Live[ref]; live != nil && live.GetDeletionTimestamp() != nil {
			terminating = append(terminating, live)
		}
	}
	return terminating
}

// Target returns the release's object of that name, or nil.
func (a *Analysis) Target(ref object.Ref) *Target { return a.targets[ref] }

// Unchanged counts the objects that need no write.
func (a *Analysis) Unchanged() (count int) {
	for _, t := range a.Targets {
		if t.Action == "" && !a.Snapshot.Unseen[t.Ref] {
			count++
		}
	}
	return count
}

// Drift returns the objects that someone changed, with the fields, or deleted, with none.
func (a *Analysis) Drift() map[object.Ref][]string {
	drift := map[object.Ref][]string{}
	for _, t := range a.Targets {
		if len(t.Drift) > 0 || t.missing {
			drift[t.Ref] = t.Drift
		}
	}
	return drift
}

// Edits returns the hand edits that stay. What a controller put into a Secret is no edit.
func (a *Analysis) Edits() (edits []Edit) {
	for _, t := range a.Targets {
		for _, edit := range t.Edits {
			if t.Ref.Is(object.ConfigMap) || object.String(t.Object.Object, edit.Field, edit.Key) != "" {
				edits = append(edits, edit)
			}
		}
		edits = append(edits, t.kept...)
	}
	return edits
}
