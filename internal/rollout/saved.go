package rollout

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// SavedFormat marks the file of a saved plan.
const SavedFormat = "staged-installer/plan/v2"

// SavedPlan is what was approved. It holds digests in place of values, and a slow, salted one wherever a value may be secret.
type SavedPlan struct {
	Format   string         `json:"format"`
	Cluster  string         `json:"cluster"`
	Releases []SavedRelease `json:"releases"`
}

// SavedRelease is the plan of one release.
type SavedRelease struct {
	Name string `json:"name"`
	// Inputs is a slow, salted digest of the sources, values and overrides, since those may hold a short password.
	Inputs string `json:"inputs"`
	Salt   string `json:"salt"`
	// Record is the version of the record that the plan rests on.
	Record string      `json:"record,omitempty"`
	Steps  []SavedStep `json:"steps"`
}

// SavedStep is one write, or one object that is left to a later plan.
type SavedStep struct {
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

// Save turns previews, which are in the order of their dependencies, into what an apply can be held to.
func (i *Installer) Save(ctx context.Context, previews []*Preview) (saved SavedPlan, err error) {
	saved.Format = SavedFormat
	changing := map[string]bool{}
	for _, preview := range previews {
		salt, release := rand.Text(), preview.Analysis.Release
		steps := i.savedSteps(preview, salt)
		awaits := slices.ContainsFunc(release.DependsOn, func(name string) bool { return changing[name] })
		if changing[release.Name] = awaits || len(steps) > 0; awaits && release.Chart != nil && len(release.Chart.Lookups) > 0 {
			for n := range steps {
				steps[n].Content = "" // The chart may read what its dependencies have yet to generate.
			}
		}
		saved.Releases = append(saved.Releases, SavedRelease{
			Name: preview.Plan.Release, Inputs: inputsDigest(preview, salt), Salt: salt, Record: preview.record.Version(), Steps: steps,
		})
	}
	saved.Cluster, err = i.Client.ID(ctx)
	return saved, err
}

func inputsDigest(preview *Preview, salt string) string {
	release := preview.Analysis.Release
	inputs := preview.Analysis.Digest + plan.RulesDigest(release)
	if release.Chart != nil {
		inputs = release.Chart.Inputs + preview.request.rendering.identity
	}
	return slowDigest(inputs+release.Namespace+" "+release.HelmName(), salt)
}

func slowDigest(text, salt string) string {
	const rounds = 200_000
	key, _ := pbkdf2.Key(sha256.New, text, []byte(salt), rounds, sha256.Size) // It fails only for a bad length.
	return hex.EncodeToString(key)
}

// unheld are the actions that any run may take: those that read, and those on gates, twins and pods.
var unheld = []plan.Action{
	plan.Wait, plan.Probe, plan.Recheck, plan.Verify, plan.DryRun, plan.NotePods, plan.Mark, plan.Watch, plan.React,
	plan.Exempt, plan.Arm, plan.Lift, plan.Twin, plan.Restart,
}

func (i *Installer) savedSteps(preview *Preview, salt string) []SavedStep {
	digests, steps := newDigester(preview.Analysis, salt), []SavedStep{}
	for _, stage := range preview.Plan.Stages {
		for _, step := range stage.Steps {
			live := preview.Analysis.Snapshot.Live[step.Object]
			if slices.Contains(unheld, step.Action) || (step.Action == plan.Postpone && step.Quiet) || (live != nil && webhook.TwinOf(live) != "") {
				continue
			}
			named := step.Object
			if (step.Action != plan.Delete || step.Hook != nil) && digests.generated.HasName(named) {
				named.Name = "*"
			}
			saved := SavedStep{Stage: stage.Name, Action: step.Action, Object: named.String(), Reason: i.Redactor.Redact(step.Reason)}
			if step.Deletion != nil && step.Hook == nil {
				saved.UID = step.Deletion.UID
			}
			digests.addTo(&saved, step)
			steps = append(steps, saved)
		}
	}
	return steps
}
