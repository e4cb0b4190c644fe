package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// Loss is user data that a purge would delete.
type Loss struct {
	What  string `json:"what"`
	Count int    `json:"count"`
}

// Losses counts what purging a release would delete beyond the objects that it shipped.
func (i *Installer) Losses(ctx context.Context, request Request) ([]Loss, error) {
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	s, err := i.surveyUninstall(ctx, request)
	if err != nil {
		return nil, err
	}
	var losses []Loss
	for _, step := range s.Plan.AllSteps(plan.Delete) {
		switch {
		case step.Object.Is(object.CRD):
			resources, err := i.customResources(ctx, step.Live)
			if err != nil {
				return nil, err
			}
			losses = append(losses, Loss{What: step.Object.Name, Count: len(resources)})
		case step.Object.Is(object.Namespace):
			claims, err := i.Client.ListMetadata(ctx, cluster.VolumeClaims, step.Object.Name, "")
			if err != nil {
				return nil, err
			}
			losses = append(losses, Loss{What: step.Object.String() + ", with everything in it", Count: 1},
				Loss{What: "volume claims in " + step.Object.Name, Count: len(claims)})
		case s.Plan.WhyPrecious(step.Live) != "":
			losses = append(losses, Loss{What: step.Object.String() + ", with its data", Count: 1})
		}
	}
	return slices.DeleteFunc(losses, func(loss Loss) bool { return loss.Count == 0 }), nil
}

func (i *Installer) customResources(ctx context.Context, crd *object.Object) ([]*object.Object, error) {
	resources := plan.DefinedResources(crd)
	if len(resources) == 0 {
		return nil, nil
	}
	return i.Client.ListMetadata(ctx, resources[0], "", "")
}

// Uninstall removes a release. One that is not installed needs no work, so that a killed run can be repeated.
func (i *Installer) Uninstall(ctx context.Context, request Request) *Result {
	request.suspends = true
	p := i.newPass(request)
	result := p.run(ctx, p.uninstall)
	if p.Preview != nil {
		result.Findings = append(result.Findings, p.daemonWarning(ctx)...)
	}
	return result
}

func (i *Installer) surveyUninstall(ctx context.Context, request Request) (*Preview, error) {
	request.Options.Mode = plan.Uninstall
	s, input, err := i.read(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.records)) {
		if slices.Contains(s.records[name].DependsOn, request.Release.Name) && s.record.Version() != "" {
			return nil, refuse("release %s depends on %s; uninstall it first", name, request.Release.Name)
		}
	}
	apiServices, err := i.Client.List(ctx, cluster.APIServices, "", "")
	for _, live := range apiServices {
		input.Snapshot.Live[object.RefOf(live)] = live
	}
	s.Plan = plan.BuildUninstall(input)
	return s, err
}

func (p *pass) uninstall(ctx context.Context) error {
	survey, err := p.surveyUninstall(ctx, p.request)
	if err != nil {
		return err
	}
	p.adopt(survey)
	p.result.Revision = 0
	if p.record.Outcome.Status == state.Uninstalled {
		return nil
	}
	if p.record.Version() == "" {
		p.notice("namespace %s has no release %s", p.store.Namespace, p.result.Release)
		return p.store.DeleteLease(ctx, p.result.Release)
	}
	if err := p.acquire(ctx); err != nil {
		return err
	}
	p.record.Outcome, p.journal, p.begun = state.NewOutcome(state.Uninstalling, ""), state.Journal{}, true
	if err := p.save(ctx); err != nil {
		return err
	}
	steps := func(stage plan.StageName) []plan.Step { return p.Plan.StepsOf(stage, plan.Delete, plan.Remove) }
	// Custom resources go while their controller still runs.
	return p.inOrder(ctx,
		stage{plan.Unblock, func(ctx context.Context) error { return p.removeCallers(ctx, steps(plan.Unblock)) }},
		stage{plan.Resources, func(ctx context.Context) error { return p.deleteResources(ctx, steps(plan.Resources)) }},
		stage{plan.Teardown, func(ctx context.Context) error { return p.tearDown(ctx, steps(plan.Teardown)) }},
		stage{plan.Teardown, p.sweepCallers},
		stage{plan.Prune, func(ctx context.Context) error {
			data, rest := split(steps(plan.Prune), object.Ref.HoldsUserData)
			return errors.Join(p.deleteAll(ctx, rest), p.deleteAll(ctx, data),
				all(p.Plan.StepsOf(plan.Prune, plan.Leave), func(step plan.Step) error { return p.leave(ctx, step) }))
		}})
}

// deleteResources deletes the shipped custom resources and, for a purge, all others of the release's kinds.
func (p *pass) deleteResources(ctx context.Context, steps []plan.Step) error {
	for _, step := range p.Plan.StepsOf(plan.Prune, plan.Delete) {
		if !step.Object.Is(object.CRD) {
			continue
		}
		resources, err := p.customResources(ctx, step.Live)
		if err != nil {
			return fmt.Errorf("%s: %w", step.Object, err)
		}
		for _, live := range resources {
			if _, shipped := p.record.Inventory[object.RefOf(live)]; !shipped {
				steps = append(steps, plan.Step{Action: plan.Delete, Object: object.RefOf(live), Live: live, Reason: "purged"})
			}
		}
	}
	return p.deleteAll(ctx, steps)
}

// sweepCallers removes what the pods registered again before they stopped.
func (p *pass) sweepCallers(ctx context.Context) error {
	configurations, err := p.Client.WebhookConfigurations(ctx)
	if err != nil {
		return err
	}
	apiServices, err := p.Client.List(ctx, cluster.APIServices, "", "")
	if err != nil {
		return err
	}
	candidates := map[object.Ref]*object.Object{}
	for _, live := range slices.Concat(configurations, apiServices) {
		candidates[object.RefOf(live)] = live
	}
	return p.removeCallers(ctx, p.Plan.CallerRemovals(candidates))
}
