package check

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
)

// leastKubernetes is the first version in which match conditions are stable.
var leastKubernetes = version.MajorMinor(1, 30)

func clusterVersion(f *facts.Facts) Findings {
	least, who := leastKubernetes, "the installer"
	if needed, err := version.ParseGeneric(f.Release.LeastKubernetes); err == nil && needed.AtLeast(least) {
		least, who = needed, "this release"
	}
	if have, err := version.ParseGeneric(f.Snapshot.Version); err == nil && !have.AtLeast(least) {
		return Findings{{ClusterTooOld, Error, "", fmt.Sprintf("the cluster runs Kubernetes %s, and %s needs %d.%d", have, who, least.Major(), least.Minor()),
			"upgrade the cluster first"}}
	}
	return nil
}

func stages(a *planner.Analysis) (findings Findings) {
	for _, t := range a.Targets {
		stage, annotated := t.Object.GetAnnotations()[object.StageAnnotation]
		if annotated && !slices.Contains(plan.MovableStages, plan.StageName(stage)) {
			findings = append(findings, Finding{InvalidObject, Error, t.Ref.String(),
				fmt.Sprintf("%s: %s is %q, which is not a stage that an object can move to", t.Origin, object.StageAnnotation, stage),
				"use config, workloads, resources or post-install"})
		}
	}
	return findings
}

func kinds(a *planner.Analysis) (findings Findings) {
	for _, t := range a.Targets {
		if t.Served() || a.Snapshot.APIs.Failed[t.Ref.Group] {
			continue
		}
		kind, mayAppear := t.Object.GetAPIVersion()+" "+t.Ref.Kind, mayBeServedLater(a, t)
		other, known := a.APIs.Preferred(t.Ref.GroupKind())
		switch message, fix, removed := Removed(t.Object.GroupVersionKind()); {
		case removed:
			findings = append(findings, Finding{APINotServed, Error, t.Ref.String(), t.Origin + ": " + message, fix})
		case known && (t.Ref.IsBuiltIn() || t.OwnKind || !mayAppear):
			findings = append(findings, Finding{APINotServed, Error, t.Ref.String(),
				fmt.Sprintf("%s: the cluster does not serve %s", t.Origin, kind), "use apiVersion " + other.GroupVersion().String()})
		case t.Ref.IsBuiltIn() || !strings.Contains(t.Ref.Group, ".") || !mayAppear:
			findings = append(findings, Finding{APINotServed, Error, t.Ref.String(),
				fmt.Sprintf("%s: the cluster does not serve %s", t.Origin, kind), "check the spelling, or install the kind's CRD first"})
		default:
			findings = append(findings, Finding{KindNotServedYet, Warning, t.Ref.String(),
				fmt.Sprintf("neither the cluster nor the release defines %s, so the run waits for a controller to do so", kind),
				"if no controller will, install the kind's CRD first"})
		}
	}
	return findings
}

func namespaces(a *planner.Analysis) (findings Findings) {
	for _, name := range a.MissingNamespaces() {
		if ref := object.NewRef(object.Namespace, "", name); a.Target(ref) == nil {
			findings = append(findings, Finding{NamespaceMissing, Error, ref.String(),
				"the release has objects in this namespace, which does not exist and which it does not ship", "add --create-namespace"})
		}
	}
	return findings
}

func terminating(a *planner.Analysis) Findings {
	deleting := a.Terminating()
	for _, t := range a.Targets {
		if t.Action == plan.Postpone && t.Live != nil {
			deleting = append(deleting, t.Live)
		}
	}
	return Deleting(deleting)
}

func repairable(a *planner.Analysis) Findings {
	installed := len(a.Webhooks.Own) > 0 && slices.ContainsFunc(a.Snapshot.Webhooks, a.Webhooks.Owns) ||
		slices.ContainsFunc(a.Targets, func(t *order.Target) bool { return t.Live != nil && !t.Ref.Is(object.Namespace) })
	if !a.History.IsEmpty() || installed {
		return nil
	}
	return Findings{{NothingToRepair, Error, "", "nothing of this release is in the cluster", "install it with installer apply, or check --context"}}
}

func crds(a *planner.Analysis, options planner.ApplyOptions) (findings Findings) {
	for _, t := range a.Targets {
		update, isCRD := t.CRDUpdate()
		if !isCRD || t.Action == "" {
			continue
		}
		from, to := object.String(t.Live.Object, "spec", "scope"), object.String(t.Object.Object, "spec", "scope")
		if from != to && to != "" {
			findings = append(findings, Finding{CRDScopeChanged, Error, t.Ref.String(),
				fmt.Sprintf("its scope would change from %s to %s, which needs the CRD and all its objects deleted", from, to),
				"keep the scope, or export the objects and delete the CRD yourself"})
		}
		if dropped := update.DroppedVersions(); len(dropped) > 0 && !options.MigrateStorage {
			findings = append(findings, Finding{StoredVersionDropped, Error, t.Ref.String(),
				fmt.Sprintf("the release drops %s, in which objects may still be stored", strings.Join(dropped, ", ")), "add --migrate-storage"})
		}
	}
	return findings
}

// mayBeServedLater reports whether a controller may yet define the kind and version of a custom resource.
func mayBeServedLater(a *planner.Analysis, t *order.Target) bool {
	_, kindKnown := a.APIs.Preferred(t.Ref.GroupKind())
	groupKnown := false
	for kind := range a.APIs.Kinds {
		groupKnown = groupKnown || kind.Group == t.Ref.Group
	}
	return (!kindKnown && len(a.Release.DependsOn) > 0) || slices.ContainsFunc(a.Targets, func(other *order.Target) bool {
		switch {
		case other.Ref.IsWorkload(), other.Ref.Is(object.APIService):
			return true
		case other.Describes(t.Desired):
			return !kindKnown || other.Mentions(t.Object.GroupVersionKind().Version)
		}
		// A custom resource can make another's controller install a whole group, as a subscription to an operator does.
		return !groupKnown && other.Served() && !other.Ref.IsBuiltIn() && !other.OwnKind
	})
}
