package approval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/plan"
)

// Of returns a release's part. It is empty if the plan does not have that release.
func (p Plan) Of(release string) *Release {
	if at := slices.IndexFunc(p.Releases, func(part Release) bool { return part.Name == release }); at >= 0 {
		return &p.Releases[at]
	}
	return &Release{Name: release}
}

// CheckCluster returns the finding for another cluster than the plan's.
func (p Plan) CheckCluster(cluster string) check.Findings {
	if cluster == p.Cluster {
		return nil
	}
	return planOutdated(fmt.Sprintf("it was made for the cluster %s, and this is %s", p.Cluster, cluster))
}

// Check returns the findings for each of the plans, which are in the order of their dependencies.
func (p Plan) Check(plans []Planned) []check.Findings {
	findings := make([]check.Findings, len(plans))
	// changed holds the releases that are no longer those of the file, or that depend on such a one, with the one that changed.
	changed := map[string]string{}
	for n, now := range plans {
		release, part := now.Analysis.Release, p.Of(now.Plan.Release)
		findings[n] = part.Check(now, false)
		for _, dependency := range release.DependsOn {
			changed[release.Name] = cmp.Or(changed[release.Name], changed[dependency])
		}
		if cause := changed[release.Name]; cause != "" && findings[n] == nil && now.Plan.Stores {
			findings[n] = planOutdated("it depends on release " + cause + ", which has changed since")
		} else if now.inputsDigest(part.Salt) != part.Inputs {
			changed[release.Name] = release.Name
		}
	}
	return findings
}

// Check returns the finding for a plan that does more than the saved one.
// Begun means that this pass has already carried out a part of it.
func (r *Release) Check(now Planned, begun bool) check.Findings {
	// To do nothing is within any plan, as for a release that another pull request has changed since.
	if !now.Plan.Stores {
		return nil
	} else if r.Salt == "" {
		return planOutdated("it does not have release " + r.Name)
	}
	var differences []string
	if !begun && now.inputsDigest(r.Salt) != r.Inputs {
		differences = append(differences, "the sources, values or overrides are not those that were planned")
	}
	resumed := begun || (now.Unfinished && now.Record != r.Record)
	saved := map[string][]Step{}
	for _, step := range r.Steps {
		saved[step.Object] = append(saved[step.Object], step)
	}
	for _, step := range now.steps(r.Salt) {
		if why := step.beyond(saved[step.Object], resumed); why != "" {
			differences = append(differences, fmt.Sprintf("%s %s (%s): %s", step.Action, step.Object, step.Reason, why))
		}
	}
	if len(differences) == 0 {
		return nil
	}
	return planOutdated(differences...)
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

// beyond says what a step does that the saved steps on its object do not, or returns "".
// A run that is resumed finds its objects half way, so there it is enough that the file writes the same fields.
func (s Step) beyond(saved []Step, resumed bool) (why string) {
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
			why = s.changesBeyond(approved, resumed)
			if why == "" {
				return ""
			}
		}
	}
	return why
}

// isPartOf reports whether an action does all that the step's does. A Job, for one, may have expired before its re-create.
func (s Step) isPartOf(action plan.Action) bool {
	return s.Action == action || (s.Action == plan.Update && action == plan.Adopt) || (s.Action == plan.Create && action == plan.Recreate)
}

func (s Step) destroys() bool { return s.Action == plan.Delete || s.Action == plan.Recreate }

func (s Step) makesAnew() bool {
	return s.Action == plan.Create || s.Action == plan.Recreate || s.Action == plan.Run
}

func (s Step) changesBeyond(approved Step, resumed bool) string {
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
