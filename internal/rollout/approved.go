package rollout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// Approve holds each request to its release's part of a saved plan. It first plans all releases, so that none
// is written if another has gone beyond the file. The results are those of the releases that have.
func (i *Installer) Approve(ctx context.Context, saved SavedPlan, requests []Request) (held []Request, outdated []*Result, err error) {
	cluster, err := i.Client.ID(ctx)
	if err != nil {
		return nil, nil, err
	}
	held = slices.Clone(requests)
	refuseWith := func(request Request, findings check.Findings) {
		outdated = append(outdated, &Result{Release: request.Release.Name, Findings: findings, Err: refuse("the saved plan is outdated")})
	}
	for n, request := range held {
		at := slices.IndexFunc(saved.Releases, func(release SavedRelease) bool { return release.Name == request.Release.Name })
		switch {
		case cluster != saved.Cluster:
			refuseWith(request, planOutdated(fmt.Sprintf("it was made for the cluster %s, and this is %s", saved.Cluster, cluster)))
		case at < 0:
			held[n].Approved = &SavedRelease{Name: request.Release.Name}
		default:
			held[n].Approved = &saved.Releases[at]
		}
	}
	if len(outdated) > 0 || len(held) == 1 {
		return held, outdated, nil // A pass checks its own plan before it writes.
	}
	previews, err := i.PreviewAll(ctx, held)
	// changed holds the releases that are no longer those of the file, or that depend on such a one, with the one that changed.
	changed := map[string]string{}
	for n, preview := range previews {
		release, findings := held[n].Release, held[n].Approved.outdated(i, preview, false)
		for _, dependency := range release.DependsOn {
			changed[release.Name] = cmp.Or(changed[release.Name], changed[dependency])
		}
		if cause := changed[release.Name]; cause != "" && findings == nil && preview.Plan.Stores {
			findings = planOutdated("it depends on release " + cause + ", which has changed since")
		} else if !held[n].Approved.hasInputsOf(preview) {
			changed[release.Name] = release.Name
		}
		if findings != nil {
			refuseWith(held[n], findings)
		}
	}
	return held, outdated, err
}

func planOutdated(differences ...string) check.Findings {
	const most = 20
	if len(differences) > most {
		differences = append(differences[:most], fmt.Sprintf("and %d more", len(differences)-most))
	}
	return check.Findings{{
		Code: check.PlanOutdated, Severity: check.Error, Message: strings.Join(differences, "\n"),
		Fix: "run installer plan --out again, with the same flags as this apply, and have the new plan reviewed",
	}}
}

// outdated returns the finding for a preview that does more than the saved plan, which may be nil.
// Begun means that this pass has already carried out a part of it.
func (r *SavedRelease) outdated(i *Installer, preview *Preview, begun bool) check.Findings {
	// To do nothing is within any plan, as for a release that another pull request has changed since.
	if r == nil || !preview.Plan.Stores {
		return nil
	} else if r.Salt == "" {
		return planOutdated("it does not have release " + r.Name)
	}
	var differences []string
	if !begun && !r.hasInputsOf(preview) {
		differences = append(differences, "the sources, values or overrides are not those that were planned")
	}
	resumed := begun || r.wasBegun(preview)
	saved := map[string][]SavedStep{}
	for _, step := range r.Steps {
		saved[step.Object] = append(saved[step.Object], step)
	}
	for _, step := range i.savedSteps(preview, r.Salt) {
		if why := step.beyond(saved[step.Object], resumed); why != "" {
			differences = append(differences, fmt.Sprintf("%s %s (%s): %s", step.Action, step.Object, step.Reason, why))
		}
	}
	if len(differences) == 0 {
		return nil
	}
	return planOutdated(differences...)
}

func (r *SavedRelease) hasInputsOf(preview *Preview) bool {
	return inputsDigest(preview, r.Salt) == r.Inputs
}

// wasBegun reports whether a run of this content has started since the plan was saved, and has not succeeded.
func (r *SavedRelease) wasBegun(preview *Preview) bool {
	a, record, rendering := preview.Analysis, preview.record, preview.request.rendering
	// What a chart looks up may have been changed by that very run.
	sameContent := a.History.Attempted == a.Digest || (rendering != nil && rendering.attempted)
	return sameContent && record.Version() != r.Record && record.Outcome.Status != state.Succeeded
}

// beyond says what a step does that the saved steps on its object do not, or returns "".
// A run that is resumed finds its objects half way, so there it is enough that the file writes the same fields.
func (s SavedStep) beyond(saved []SavedStep, resumed bool) (why string) {
	why = "the saved plan does not do this"
	for _, approved := range saved {
		switch {
		case approved.Content != s.Content && s.Content != "" && approved.Content != "" && approved.Action == plan.Postpone && !resumed:
			why = "its content is not what was planned"
		case approved.Action == plan.Postpone, resumed && approved.makesAnew(), resumed && !s.destroys() && !approved.Action.Writes() && !s.Action.Writes():
			return ""
		case !s.isPartOf(approved.Action) && (!resumed || s.destroys()):
		case approved.UID != s.UID && s.UID != "":
			why = "this is another object than the one that was planned"
		case approved.Content != s.Content && s.Content != "" && approved.Content != "" && !resumed:
			why = "its content is not what was planned"
		default:
			if why = s.changesBeyond(approved, resumed); why == "" {
				return ""
			}
		}
	}
	return why
}

// isPartOf reports whether an action does all that the step's does. A Job, for one, may have expired before its re-create.
func (s SavedStep) isPartOf(action plan.Action) bool {
	return s.Action == action || (s.Action == plan.Update && action == plan.Adopt) || (s.Action == plan.Create && action == plan.Recreate)
}

func (s SavedStep) destroys() bool { return s.Action == plan.Delete || s.Action == plan.Recreate }

func (s SavedStep) makesAnew() bool {
	return s.Action == plan.Create || s.Action == plan.Recreate || s.Action == plan.Run
}

func (s SavedStep) changesBeyond(approved SavedStep, resumed bool) string {
	for _, path := range slices.Sorted(maps.Keys(s.Changes)) {
		switch was, planned := approved.Changes[path]; {
		case !planned:
			return "the saved plan does not change " + path
		case was != s.Changes[path] && !resumed:
			return path + " has been changed since"
		}
	}
	if s.Secrets != "" && s.Secrets != approved.Secrets && !resumed {
		return "a secret value that it overwrites has been changed since"
	}
	return ""
}
