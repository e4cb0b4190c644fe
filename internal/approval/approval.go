// Package approval saves a plan that people have approved, and says whether another goes beyond it. It has no client and no clock.
package approval

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// Format marks the file of a saved plan.
const Format = "staged-installer/plan/v2"

// Plan is what was approved. It holds digests in place of values, and a slow, salted one wherever a value may be secret.
type Plan struct {
	Format   string    `json:"format"`
	Cluster  string    `json:"cluster"`
	Releases []Release `json:"releases"`
}

// Release is the plan of one release.
type Release struct {
	Name string `json:"name"`
	// Inputs is a slow, salted digest of the sources, values and overrides, since those may hold a short password.
	Inputs string `json:"inputs"`
	Salt   string `json:"salt"`
	// Record is the version of the record that the plan rests on.
	Record string `json:"record,omitempty"`
	Steps  []Step `json:"steps"`
}

// Step is one write, or one object that is left to a later plan.
type Step struct {
	Stage  plan.StageName `json:"stage"`
	Action plan.Action    `json:"action"`
	Object string         `json:"object"`
	Reason string         `json:"reason"`
	// UID is that of the object which is deleted.
	UID types.UID `json:"uid,omitempty"`
	// Content is the digest of the shipped object or hook. Changes holds by path that of each value which is overwritten.
	// The secret ones have "" there, and one digest for all in Secrets.
	Content string            `json:"content,omitempty"`
	Changes map[string]string `json:"changes,omitempty"`
	Secrets string            `json:"secrets,omitempty"`
}

// Planned is a release's plan as it is now.
type Planned struct {
	Plan     *plan.Plan
	Analysis *planner.Analysis
	// Chart names the source and the values of the release's chart, or is "".
	Chart string
	// Record is the version of the record that the plan rests on.
	Record string
	// Unfinished means that the last run was of this content, and has not succeeded.
	Unfinished bool
	// Redactor masks the reasons of steps.
	Redactor *object.Redactor
}

// Save turns plans, which are in the order of their dependencies, into what an apply can be held to. Salt gives a random text.
func Save(cluster string, plans []Planned, salt func() string) Plan {
	saved, changing := Plan{Format: Format, Cluster: cluster}, map[string]bool{}
	for _, p := range plans {
		part := Release{Name: p.Plan.Release, Salt: salt(), Record: p.Record}
		part.Inputs, part.Steps = p.inputsDigest(part.Salt), p.steps(part.Salt)
		release := p.Analysis.Release
		awaits := slices.ContainsFunc(release.DependsOn, func(name string) bool { return changing[name] })
		changing[release.Name] = awaits || len(part.Steps) > 0
		if awaits && release.Chart != nil && len(release.Chart.Lookups) > 0 {
			for n := range part.Steps {
				part.Steps[n].Content = "" // The chart may read what its dependencies have yet to generate.
			}
		}
		saved.Releases = append(saved.Releases, part)
	}
	return saved
}

func (p Planned) inputsDigest(salt string) string {
	release := p.Analysis.Release
	inputs := p.Analysis.Digest + facts.RulesDigest(release)
	if release.Chart != nil {
		inputs = release.Chart.Inputs + p.Chart
	}
	return slowDigest(inputs+release.Namespace+" "+release.HelmName(), salt)
}

// alwaysAllowed are the actions that any run may take: those that read, and those on gates, twins and pods.
var alwaysAllowed = []plan.Action{
	plan.Wait, plan.Probe, plan.Discover, plan.Recheck, plan.Verify, plan.DryRun, plan.NotePods, plan.Mark, plan.Watch, plan.React,
	plan.Exempt, plan.Arm, plan.Lift, plan.Twin, plan.Restart,
}

func (p Planned) steps(salt string) []Step {
	digests, steps := newDigester(p.Analysis, salt), []Step{}
	for _, stage := range p.Plan.Stages {
		for _, step := range stage.Steps {
			live := p.Analysis.Snapshot.Live[step.Object]
			if slices.Contains(alwaysAllowed, step.Action) || (step.Action == plan.Postpone && step.Quiet) || (live != nil && webhook.TwinOf(live) != "") {
				continue
			}
			named := step.Object
			if (step.Action != plan.Delete || step.Hook != nil) && digests.generated.HasName(named) {
				named.Name = "*"
			}
			saved := Step{Stage: stage.Name, Action: step.Action, Object: named.String(), Reason: p.Redactor.Redact(step.Reason)}
			if step.Deletion != nil && step.Hook == nil {
				saved.UID = step.Deletion.UID
			}
			digests.addTo(&saved, step)
			steps = append(steps, saved)
		}
	}
	return steps
}
