package steps

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
)

// writeWaves orders a stage by need. Policies and quotas come before what they may refuse, and a dropped object goes
// before the successor that needs what it holds.
func writeWaves(o *order.Order, stage plan.StageName) [][]plan.Step {
	policies, rest := split(writeSteps(o, stage), func(step plan.Step) bool { return o.Target(step.Object).Policy })
	turns := make([][]plan.Step, 2)
	for _, step := range rest {
		turn := o.Target(step.Object).Turn
		if needsOthersFirst(step) {
			turn++
		}
		for len(turns) <= turn {
			turns = append(turns, nil)
		}
		turns[turn] = append(turns[turn], step)
	}
	return slices.Concat([][]plan.Step{policies, droppedSteps(o, stage, plan.Delete)}, turns, [][]plan.Step{jobWatches(o, stage)})
}

// needsOthersFirst is true because the server checks a binding against its role,
// and deletes a token Secret whose account is missing.
func needsOthersFirst(step plan.Step) bool {
	return step.Object.Is(object.RoleBinding, object.ClusterRoleBinding) ||
		object.String(step.Write.Object.Object, "type") == string(corev1.SecretTypeServiceAccountToken)
}

func writeSteps(o *order.Order, stage plan.StageName) (steps []plan.Step) {
	for _, t := range o.Targets {
		if t.Writes() && t.Ref.IsWebhookConfiguration() {
			if step, found := configurationStep(t, stage); found {
				steps = append(steps, step)
			}
		} else if t.Writes() && t.Stage == stage {
			steps = append(steps, writeStep(o, t))
		}
	}
	return steps
}

func writeStep(o *order.Order, t *order.Target) plan.Step {
	step := stepFor(t, t.Action, t.Reason+t.Note)
	step.Request = new(o.RequestOf(t.Target))
	if t.Action == plan.Create && t.Ref.HasKeys() {
		step.Saw = seen(t.Ref, nil, o.Manager)
	} else if t.Action == plan.Recreate || t.Ref.HasKeys() {
		step.Saw = seen(t.Ref, t.Live, o.Manager)
	}
	step.Confirms = &record.Entry{Ref: t.Ref, Digest: t.Digest, Pending: t.AwaitJob || t.DropsOldCA()}
	step.Write = &plan.Write{
		Object: t.Write.Send, Origin: t.Origin, Adopting: t.Write.Adopting, Installers: t.Write.Installers,
		Deferrable: t.Stage.Before(plan.Endpoints) && !t.Ref.Is(object.Job),
		// A quota's controller takes a moment to notice a delete.
		PolicyChanges: o.ChangesPolicies || t.Follows, SchemaChanges: t.Follows && o.SchemaMayChange(t), NoDryRun: lacksDryRun(o, t),
	}
	if t.Write.Carries {
		step.Write.Edits = t.Write.Edits
	}
	if t.Action == plan.Create {
		return step
	}
	if t.Write.Before != nil {
		step.Write.Before = encode(t.Write.Before)
	}
	step.Write.Dropped = uncheckedDrops(o, t)
	step.Write.TakesOver = t.TakesOver()
	if t.Action == plan.Recreate {
		step.Write.TriesUpdate, step.Deletion = !t.Ref.Is(object.Job) && !t.MustBeNew, deletionOf(t.Live, t.Recreation())
		if t.OrphansPods() {
			step.Deletion.Propagation = metav1.DeletePropagationOrphan
		}
		if safety.IsUnusedClaim(t.Live) {
			step.Deletion.ResourceVersion = t.Live.GetResourceVersion() // It may get a volume during the run.
		}
	}
	return step
}
