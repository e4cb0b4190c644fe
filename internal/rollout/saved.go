package rollout

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/webhook"
)

// SavedFormat marks the file of a saved plan.
const SavedFormat = "staged-installer/plan/v1"

// SavedPlan is what was approved. It holds digests in place of values, and none of a Secret's value alone.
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
	// Content is the digest of the shipped object, and Changes holds by path that of each value which is overwritten.
	Content string            `json:"content,omitempty"`
	Changes map[string]string `json:"changes,omitempty"`
}

// Save turns previews into what an apply can be held to.
func (i *Installer) Save(ctx context.Context, previews []*Preview) (saved SavedPlan, err error) {
	saved.Format = SavedFormat
	for _, preview := range previews {
		salt := rand.Text()
		saved.Releases = append(saved.Releases, SavedRelease{
			Name: preview.Plan.Release, Inputs: inputsDigest(preview, salt), Salt: salt,
			Record: preview.record.Version(), Steps: i.savedSteps(preview),
		})
	}
	saved.Cluster, err = i.Client.ID(ctx)
	return saved, err
}

func inputsDigest(preview *Preview, salt string) string {
	release := preview.Analysis.Release
	inputs := preview.Analysis.Digest + plan.RulesDigest(release)
	if release.Chart != nil {
		inputs = release.Chart.Inputs + preview.request.Chart.Identity()
	}
	const rounds = 200_000
	key, _ := pbkdf2.Key(sha256.New, inputs+release.Namespace, []byte(salt), rounds, sha256.Size) // It fails only for a bad length.
	return hex.EncodeToString(key)
}

// unheld are the actions that any run may take: those that read, and those on gates, twins and pods.
var unheld = []plan.Action{
	plan.Wait, plan.Probe, plan.Recheck, plan.Verify, plan.DryRun, plan.NotePods, plan.Mark, plan.Watch, plan.React,
	plan.Exempt, plan.Arm, plan.Lift, plan.Twin, plan.Restart,
}

func (i *Installer) savedSteps(preview *Preview) []SavedStep {
	a, steps := preview.Analysis, []SavedStep{}
	var generated []object.Generated
	if a.Release.Chart != nil {
		generated = a.Release.Chart.Generated
	}
	// The installer's own redactor knows more in one run than in another.
	secrets := &object.Redactor{}
	for _, t := range a.Targets {
		if secrets.Learn(t.Object); t.Live != nil {
			secrets.Learn(t.Live)
		}
	}
	for _, stage := range preview.Plan.Stages {
		for _, step := range stage.Steps {
			live := a.Snapshot.Live[step.Object]
			if slices.Contains(unheld, step.Action) || (step.Action == plan.Postpone && step.Quiet) || (live != nil && webhook.TwinOf(live) != "") {
				continue
			}
			named := step.Object
			if (step.Action != plan.Delete || step.Hook != nil) && render.HasGeneratedName(named, generated) {
				named.Name = "*"
			}
			saved := SavedStep{Stage: stage.Name, Action: step.Action, Object: named.String(), Reason: i.Redactor.Redact(step.Reason)}
			if step.Deletion != nil && step.Hook == nil {
				saved.UID = step.Deletion.UID
			}
			if t := a.Target(step.Object); t != nil && step.Hook == nil && step.Action.Writes() {
				saved.Content, saved.Changes = digestsOf(t, generated, secrets)
			}
			if chart := a.Release.Chart; chart != nil && len(chart.Lookups) > 0 && len(a.Release.DependsOn) > 0 {
				saved.Content = "" // The chart may read what its dependencies have yet to generate.
			}
			steps = append(steps, saved)
		}
	}
	return steps
}

// digestsOf leaves out a Secret's values and generated ones, which are others in the run.
func digestsOf(
	t *plan.Target, generated []object.Generated, secrets *object.Redactor,
) (content string, changes map[string]string) {
	digest := func(value any) string {
		encoded, _ := json.Marshal(value) // It was decoded from JSON.
		sum := sha256.Sum256([]byte(secrets.Redact(string(encoded))))
		return hex.EncodeToString(sum[:8])
	}
	isSecret := t.Ref.Is(object.Secret)
	if !isSecret {
		content = digest(render.WithoutGenerated(t.Object, generated).Object)
	}
	changes = map[string]string{}
	for _, change := range t.Changes() {
		if changes[change.Path] = ""; !isSecret {
			changes[change.Path] = digest(change.From)
		}
	}
	return content, changes
}
