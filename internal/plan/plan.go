// Package plan decides what a pass does. It is pure: the same input gives the same plan,
// and it has no client and no clock.
package plan

import (
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// StageName names a stage.
type StageName string

// The stages.
const (
	Preflight   StageName = "preflight"
	Unblock     StageName = "unblock"
	Teardown    StageName = "teardown"
	CRDs        StageName = "crds"
	Config      StageName = "config"
	Workloads   StageName = "workloads"
	EndpointsUp StageName = "endpoints"
	Webhooks    StageName = "webhooks"
	Resources   StageName = "resources"
	Ready       StageName = "ready"
	PostInstall StageName = "post-install"
	Prune       StageName = "prune"
)

// StageOrder lists the stages that have steps, in the order in which they run.
var StageOrder = []StageName{Unblock, Teardown, CRDs, Config, Workloads, EndpointsUp, Webhooks, Resources, Ready, PostInstall, Prune}

// Before reports whether s runs before other.
func (s StageName) Before(other StageName) bool {
	return slices.Index(StageOrder, s) < slices.Index(StageOrder, other)
}

// Action is what a step does.
type Action string

// The actions.
const (
	Create   Action = "create"
	Update   Action = "update"
	Adopt    Action = "adopt"    // update, after taking over another tool's field managers
	Recreate Action = "recreate" // delete, then create
	Delete   Action = "delete"
	Postpone Action = "postpone" // plan again once the kind can be read
	Migrate  Action = "migrate"  // rewrite a CRD's objects in a version that stays
	Leave    Action = "leave"    // no longer part of the release, and not deleted
	Register Action = "register" // add webhooks, dormant
	Remove   Action = "remove"   // take one webhook out of its configuration
	Exempt   Action = "exempt"
	Arm      Action = "arm"
	Lift     Action = "lift"
	Recheck  Action = "recheck"
	Scale    Action = "scale"
	Restart  Action = "restart"
	Wait     Action = "wait"
)

// Writes reports whether the action applies an object of the release.
func (a Action) Writes() bool { return a == Create || a == Update || a == Adopt || a == Recreate }

// Step is one line of a plan.
type Step struct {
	Action Action
	Object object.Ref
	Reason string
	// Target is set for an object that the release ships.
	Target *Target
	// Live is the object as it was read, for a step that deletes or leaves it.
	Live *object.Object
	// Webhook is set for a step on one webhook of the configuration.
	Webhook string
	// Widening is what an exemption passes besides the installer's writes.
	Widening webhook.Exemption
	// Replicas is the size to scale to.
	Replicas int64
}

// Target is an object of the release, and what happens to it.
type Target struct {
	Desired
	Live  *object.Object
	Stage StageName
	// Action is "" for an object that is as it should be.
	Action Action
	Reason string
	// Send is the object without the fields that others rightly own.
	Send *object.Object
	// Before is a merge patch for a change that server-side apply cannot make.
	Before map[string]any
	// Edits are the keys that others set, and that stay.
	Edits []Edit
	// Carry means that Send holds the edits, and that they need their own manager.
	Carry bool
	// Drift lists the fields that someone changed.
	Drift []string
	// Adopting means that another tool installed the live object.
	Adopting bool
	// Overwrites lists the other tool's settings that adoption would lose.
	Overwrites []Setting
	// Owner is the other release that owns the object.
	Owner string
	// Shared means that the object is Owner's, and that this release may use it too.
	Shared bool
	// AwaitJob means that the target is a Job whose success is not yet recorded.
	AwaitJob bool
}

// Setting is a value that another tool installed.
type Setting struct {
	// Key is a ConfigMap's or Secret's key, or "" for an image's registry.
	Key string
	// Live and Shipped are empty for a Secret.
	Live, Shipped string
}

// Server is a Service that the API server calls, and what runs behind it.
type Server struct {
	Service   object.Ref
	Workloads []*Target
	// Retired are workloads behind the Service that the release no longer ships.
	Retired []*object.Object
	// Changing means that other pods will answer at the end of the pass.
	Changing bool
}

// Cycle is a webhook that guards something which its own server needs.
type Cycle struct {
	Webhook                   webhook.ID
	Service, Workload, Needed object.Ref
	// Deadlocked means that the webhook cannot answer now.
	Deadlocked bool
}

// Plan is what one pass does to one release.
type Plan struct {
	Input
	Digest  string
	Manager string
	Steps   map[StageName][]Step
	Targets []*Target
	Servers []Server
	Cycles  []Cycle
	// Webhooks are the release's own: the live ones, and the shipped ones that are new.
	Webhooks []webhook.Webhook
	// Foreign are other webhooks that guard a planned write.
	Foreign []webhook.Webhook
	// Terminating are the objects whose deletion must end before the plan holds.
	Terminating []*object.Object
	// Drain are the workloads whose pods must be gone before the teardown goes on.
	Drain []*object.Object
	// Forgotten are inventory entries that need no step.
	Forgotten []object.Ref
	// Replaces means that the pass deletes and re-creates the release.
	Replaces bool
	// Grace is the longest time that a pod which must go may take.
	Grace time.Duration

	// APIs are those of the cluster once the release's CRDs are established.
	APIs    APIs
	targets map[object.Ref]*Target
}

// Build plans one pass.
func Build(input Input) *Plan {
	p := newPlan(input)
	for _, d := range append(p.missingNamespaces(), input.Desired...) {
		p.addTarget(d)
	}
	p.findWebhooks()
	p.findServers()
	for _, target := range p.Targets {
		p.decide(target)
	}
	if input.Options.Mode == Install {
		p.planPrune()
		p.planReplace()
		p.planMigrations()
	}
	p.planServers()
	p.planWrites()
	p.findTerminating()
	p.planGates()
	p.findCycles()
	return p
}

func newPlan(input Input) *Plan {
	p := &Plan{
		Input: input, Digest: Digest(input.Desired), Manager: object.Manager(input.Release.Name),
		Steps: map[StageName][]Step{}, APIs: input.Snapshot.APIs.WithCRDs(input.Release.CRDs()),
		targets: map[object.Ref]*Target{},
	}
	if p.RepairsForeignInstall() {
		p.Manager = object.RepairManager
	}
	return p
}

// RepairsForeignInstall reports whether the pass repairs what another tool installed.
func (p *Plan) RepairsForeignInstall() bool {
	return p.Options.Mode == Repair && len(p.History.Inventory) == 0
}

// Target returns the release's object of that name, or nil.
func (p *Plan) Target(ref object.Ref) *Target { return p.targets[ref] }

// StepsOf returns the steps of a stage that have one of the actions.
func (p *Plan) StepsOf(stage StageName, actions ...Action) []Step {
	var steps []Step
	for _, step := range p.Steps[stage] {
		if slices.Contains(actions, step.Action) {
			steps = append(steps, step)
		}
	}
	return steps
}

// AllSteps returns the steps of every stage that have one of the actions.
func (p *Plan) AllSteps(actions ...Action) []Step {
	var steps []Step
	for _, stage := range StageOrder {
		steps = append(steps, p.StepsOf(stage, actions...)...)
	}
	return steps
}

// Unchanged counts the objects that need no write.
func (p *Plan) Unchanged() int {
	unchanged := 0
	for _, target := range p.Targets {
		if target.Action == "" {
			unchanged++
		}
	}
	return unchanged
}

// Drift returns the objects that someone changed, with the fields, or deleted, with none.
func (p *Plan) Drift() map[object.Ref][]string {
	drift := map[object.Ref][]string{}
	for _, t := range p.Targets {
		if len(t.Drift) > 0 || (t.Action == Create && t.Reason == missing) {
			drift[t.Ref] = t.Drift
		}
	}
	return drift
}

// HasChanges reports whether any step writes to the cluster.
func (p *Plan) HasChanges() bool {
	for _, steps := range p.Steps {
		if slices.ContainsFunc(steps, func(step Step) bool { return step.Action != Wait }) {
			return true
		}
	}
	return false
}

// Stores reports whether the pass writes anything, its record included.
func (p *Plan) Stores() bool {
	if p.HasChanges() || len(p.Terminating) > 0 {
		return true
	}
	if p.Options.Mode == Repair {
		return p.History.Killed
	}
	return p.History.Unsettled || p.History.Installed != p.Digest ||
		p.History.InstalledRules != RulesDigest(p.Release) || len(p.Forgotten) > 0 ||
		slices.ContainsFunc(p.Targets, func(t *Target) bool { return t.AwaitJob })
}

// Edits returns the hand edits that stay. What a controller put into a Secret is no edit.
func (p *Plan) Edits() []Edit {
	var edits []Edit
	for _, target := range p.Targets {
		for _, edit := range target.Edits {
			if target.Ref.Is(object.ConfigMap) || object.String(target.Object.Object, edit.Field, edit.Key) != "" {
				edits = append(edits, edit)
			}
		}
	}
	return edits
}

func (p *Plan) add(stage StageName, step Step) { p.Steps[stage] = append(p.Steps[stage], step) }
