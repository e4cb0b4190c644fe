// Package plan holds what a run does, as plain data: stages, steps and contingencies.
// Package planner makes a plan, and package apply runs it.
package plan

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Plan is what one run does to one release. It is plain data, and survives a round trip through JSON.
// It holds the values of the Secrets that it writes, so only package report may print it.
type Plan struct {
	Release string `json:"release"`
	// Manager is the field manager of the writes.
	Manager string `json:"manager"`
	// Stages are in the order in which they run.
	Stages        []Stage       `json:"stages,omitempty"`
	Contingencies []Contingency `json:"contingencies,omitempty"`
	// Stores is false for a plan that only reads, and so needs no lock.
	Stores bool `json:"stores,omitempty"`
	// Record is what the release's record must say before the first step, or nil.
	Record *Record `json:"record,omitempty"`
	// Grace is the longest time that a pod which must go may take.
	Grace time.Duration `json:"grace,omitempty"`

	// AfterRestart is how long a webhook gets to answer once its silent pods are replaced. Zero leaves that to the run's timeout.
	AfterRestart time.Duration `json:"afterRestart,omitempty"`

	// BeforeArming names the writes that new webhooks miss while they are dormant. Each that a webhook guards is sent
	// through it before it is armed. Which those are only the run can tell, since pods may write the rules.
	BeforeArming []Step `json:"beforeArming,omitempty"`

	// WithoutServer are the webhooks that are not probed, since their Service comes later.
	WithoutServer []webhook.Webhook `json:"withoutServer,omitempty"`
	// MayStall are the workloads whose pods PodsStall is about.
	MayStall []object.Ref `json:"mayStall,omitempty"`

	Servers   []Server          `json:"servers,omitempty"`
	Ownership webhook.Ownership `json:"ownership,omitzero"`
	Scope     Scope             `json:"scope,omitzero"`
}

// StageName names a stage.
type StageName string

// The stages.
const (
	Preflight   StageName = "preflight"
	Unblock     StageName = "unblock"
	Teardown    StageName = "teardown"
	CRDs        StageName = "crds"
	PreInstall  StageName = "pre-install"
	Config      StageName = "config"
	Workloads   StageName = "workloads"
	Endpoints   StageName = "endpoints"
	Webhooks    StageName = "webhooks"
	Resources   StageName = "resources"
	Ready       StageName = "ready"
	PostInstall StageName = "post-install"
	Prune       StageName = "prune"

	// Only an uninstall has these.
	PreDelete  StageName = "pre-delete"
	PostDelete StageName = "post-delete"
)

var stageOrder = []StageName{
	Preflight, PreDelete, Unblock, Teardown, CRDs, PreInstall, Config, Workloads, Endpoints, Webhooks, Resources,
	Ready, PostInstall, Prune, PostDelete,
}

// Before reports whether s runs before other in an install.
func (s StageName) Before(other StageName) bool {
	return slices.Index(stageOrder, s) < slices.Index(stageOrder, other)
}

// Stage is a group of steps that ends before the next begins.
type Stage struct {
	Name  StageName `json:"name"`
	Steps []Step    `json:"steps"`
	// MayExempt lets a write that a silent webhook fails bring an exemption. Once a webhook's server
	// has all that it needs, a write waits for the webhook instead.
	MayExempt bool `json:"mayExempt,omitempty"`
	// KeepsGoing runs all steps, even after one has failed.
	KeepsGoing bool `json:"keepsGoing,omitempty"`
	// ChecksAgain repeats the lookups that the plan's deletions rest on, since a hook or a rollout has taken time.
	ChecksAgain bool `json:"checksAgain,omitempty"`
}

// Server is a Service that the API server calls, and what runs behind it.
type Server struct {
	Service   object.Ref   `json:"service"`
	Workloads []object.Ref `json:"workloads,omitempty"`
	// Retired are workloads behind the Service that the release no longer ships.
	Retired []object.Ref `json:"retired,omitempty"`
	// OldSelector is the Service's selector before the run.
	OldSelector labels.Set `json:"oldSelector,omitempty"`
	// Changing means that other pods will answer at the end of the run.
	Changing bool `json:"changing,omitempty"`
}

// FindServer returns the server behind a Service, or nil.
func FindServer(servers []Server, service object.Ref) *Server {
	if at := slices.IndexFunc(servers, func(s Server) bool { return s.Service == service }); at >= 0 {
		return &servers[at]
	}
	return nil
}

// Steps returns the steps of every stage that have one of the actions.
func (p *Plan) Steps(actions ...Action) []Step {
	var steps []Step
	for _, stage := range p.Stages {
		for _, step := range stage.Steps {
			if slices.Contains(actions, step.Action) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// When returns the steps of the contingencies that have the condition.
func (p *Plan) When(condition Condition) []Step {
	var steps []Step
	for _, contingency := range p.Contingencies {
		if contingency.When == condition {
			steps = append(steps, contingency.Step)
		}
	}
	return steps
}

// HasChanges reports whether the plan sets out to change the cluster, apart from the release's record and twins.
func (p *Plan) HasChanges() bool {
	for _, stage := range p.Stages {
		if slices.ContainsFunc(stage.Steps, func(step Step) bool { return !step.Quiet && step.Action != Wait && step.Action != Twin }) {
			return true
		}
	}
	return len(p.When(StaysSilent)) > 0
}

// MovableStages are the values of the stage annotation.
var MovableStages = []StageName{Config, Workloads, Resources, PostInstall}

// Strategy is a way to upgrade.
type Strategy string

// The strategies.
const (
	InPlace   Strategy = "in-place"
	Replacing Strategy = "replace"
)

// Loss is a step or a contingency of a finished plan to which package safety says no.
type Loss struct {
	Step   Step
	Answer safety.Answer
	// Scales means that the question was about the pods that a StatefulSet lets go.
	Scales bool
}
