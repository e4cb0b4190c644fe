package importer

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
)

// Verdict says whether a release can be taken over as it is.
type Verdict struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	From      string `json:"from"`
	// Unchanged means that a take-over changes nothing but labels and field managers. Otherwise Why says what stands in the way.
	Unchanged bool   `json:"unchanged"`
	Why       string `json:"why,omitempty"`
	// HeldBy is the Flux or Argo CD object that must let go first, or "".
	HeldBy string `json:"heldBy,omitempty"`
}

// Judge plans a release, unless something has yet to be filled in. It quotes no value.
func (r *Release) Judge(plan func(name string) (*rollout.Preview, error)) Verdict {
	verdict := Verdict{Name: r.Name, Namespace: r.Namespace, From: r.From}
	if r.manager != nil {
		verdict.HeldBy = r.manager.Ref.String()
	}
	if r.Lacks != "" {
		verdict.Why = "fill in " + r.Lacks
	} else if preview, err := plan(r.Name); err != nil {
		verdict.Why, _, _ = strings.Cut(err.Error(), "\n")
	} else {
		verdict.Why = obstacleIn(preview)
	}
	verdict.Unchanged = verdict.Why == ""
	return verdict
}

func obstacleIn(preview *rollout.Preview) string {
	if at := slices.IndexFunc(preview.Findings, func(finding check.Finding) bool { return finding.Severity == check.Error }); at >= 0 {
		return "its plan stops with " + string(preview.Findings[at].Code)
	} else if preview.Partial {
		return "this user may not read all of it"
	}
	var changes []string
	for _, step := range preview.Plan.Steps(plan.Create, plan.Update, plan.Adopt, plan.Recreate, plan.Delete, plan.Run, plan.Scale, plan.Restart) {
		if t := preview.Analysis.Target(step.Object); step.Action != plan.Adopt || t.ChangesContent() {
			changes = append(changes, string(step.Action)+" "+step.Object.String())
		}
	}
	if len(changes) == 0 {
		return ""
	}
	return plan.Naming("its plan has changes", changes)
}
