package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// writeWaves orders a stage by need. Policies and quotas come before what they judge, and a dropped object goes
// before the successor that needs what it holds.
func writeWaves(a *Analysis, stage StageName) [][]Step {
	judges, rest := split(writeSteps(a, stage), func(step Step) bool { return a.Target(step.Object).judges })
	turns := make([][]Step, 2)
	for _, step := range rest {
		turn := a.Target(step.Object).turn
		if needsOthersFirst(step) {
			turn++
		}
		for len(turns) <= turn {
			turns = append(turns, nil)
		}
		turns[turn] = append(turns[turn], step)
	}
	return slices.Concat([][]Step{judges, droppedSteps(a, stage, Delete)}, turns, [][]Step{jobWatches(a, stage)})
}

// needsOthersFirst is true because the server checks a binding against its role,
// and deletes a token Secret whose account is missing.
func needsOthersFirst(step Step) bool {
	return step.Object.Is(object.RoleBinding, object.ClusterRoleBinding) ||
		object.String(step.Write.Object.Object, "type") == string(corev1.SecretTypeServiceAccountToken)
}

func writeSteps(a *Analysis, stage StageName) (steps []Step) {
	for _, t := range a.Targets {
		if t.writes() && t.Ref.IsWebhookConfiguration() {
			if step, found := configurationStep(t, stage); found {
				steps = append(steps, step)
			}
		} else if t.writes() && t.Stage == stage {
			steps = append(steps, a.writeStep(t))
		}
	}
	return steps
}

func (a *Analysis) writeStep(t *Target) Step {
	step := t.step(t.Action, t.Reason)
	step.Request = new(a.writeRequest(t))
	if t.Action == Create && t.Ref.HasKeys() {
		step.Saw = seen(t.Ref, nil, t.manager)
	} else if t.Action == Recreate || t.Ref.HasKeys() {
		step.Saw = seen(t.Ref, t.Live, t.manager)
	}
	step.Confirms = &Entry{Ref: t.Ref, Digest: t.Digest, Pending: t.AwaitJob || t.distrusts()}
	step.Write = &Write{
		Object: t.Send, Origin: t.Origin, Adopting: t.Adopting,
		Deferrable: t.Stage.Before(Endpoints) && !t.Ref.Is(object.Job),
		// A quota's controller takes a moment to notice a delete.
		Rejudged: a.changesJudges || t.follows, Redefined: t.follows && a.mayBeRedefined(t), Untried: a.isUntried(t),
	}
	if t.carries {
		step.Write.Edits = t.Edits
	}
	if t.Action == Create {
		return step
	}
	if t.before != nil {
		step.Write.Before = encode(t.before)
	}
	step.Write.Dropped = a.uncheckedDrops(t)
	step.Write.TakesOver = t.takesOver()
	// Without the claim, each later plan would see drift in a field whose value is right.
	step.Write.Claims = !t.Ref.Is(object.CRD) && (t.before != nil || len(object.Drift(t.Send, t.Live, t.manager)) > 0)
	if t.Action == Recreate {
		step.Write.TriesUpdate, step.Deletion = !t.Ref.Is(object.Job) && !t.mustBeNew, deletionOf(t.Live, t.recreation())
		if t.orphansPods() {
			step.Deletion.Propagation = metav1.DeletePropagationOrphan
		}
		if safety.IsUnusedClaim(t.Live) {
			step.Deletion.ResourceVersion = t.Live.GetResourceVersion() // It may get a volume during the run.
		}
	}
	return step
}

// trialSteps has the dry-runs that a silent webhook has kept from preflight, for a plan that deletes before all writes have succeeded.
func trialSteps(a *Analysis) (steps []Step) {
	if !deletesEarly(a) {
		return nil
	}
	for _, t := range a.Targets {
		// The cluster cannot judge a custom resource whose schema the run changes.
		if crd := a.crdOf(t.Resource); t.writes() && (crd == nil || crd.Action == "") && !t.follows && !a.Snapshot.Tried[t.Ref] {
			step := quiet(t.step(DryRun, ""))
			step.Trial = trialOf(a, t)
			steps = append(steps, step)
		}
	}
	return steps
}

func deletesEarly(a *Analysis) bool {
	return len(removeSteps(a)) > 0 ||
		slices.ContainsFunc(a.Dropped, func(dropped Dropped) bool { return dropped.Stage != Prune }) ||
		slices.ContainsFunc(a.Targets, func(t *Target) bool {
			return t.tornDown || (t.Action == Recreate && !t.Ref.Is(object.Job))
		})
}

// InDefaultNamespace returns the trial for an object whose own namespace does not exist yet.
func (t Trial) InDefaultNamespace() *Trial {
	t.Object, t.Moved = copyMetadata(t.Object), true
	t.Object.SetNamespace(metav1.NamespaceDefault)
	return &t
}

func trialOf(a *Analysis, t *Target) *Trial {
	// Where the real write takes several requests, only the end result can be tried.
	// A role is tried by its name, since the right to escalate may be granted by name.
	plainUpdate := t.Action == Update && t.before == nil && !t.Ref.IsWebhookConfiguration()
	trial := &Trial{Object: t.Send, Origin: t.Origin, AsNew: !plainUpdate && !t.Ref.Is(object.Role, object.ClusterRole)}
	if _, exists := a.Snapshot.Namespaces[t.Ref.Namespace]; trial.AsNew && !exists && t.Ref.Namespace != "" {
		trial = trial.InDefaultNamespace()
	}
	// Policies and webhooks select by a namespace's labels.
	namespace := a.Target(object.NewRef(object.Namespace, "", t.Ref.Namespace))
	trial.Relabelled = namespace != nil && namespace.writes() && namespace.Live != nil && namespace.changes("metadata.labels")
	trial.Rejudged = a.changesJudges
	trial.Blocked = slices.ContainsFunc(a.Webhooks, func(hook webhook.Webhook) bool {
		return a.Outage(hook) != "" && hook.State() != webhook.Dormant &&
			hook.Guards(a.Admission.Request(webhook.Create, t.Object))
	})
	return trial
}
