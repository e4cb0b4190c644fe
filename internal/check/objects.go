package check

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// leastKubernetes is the first version in which match conditions are stable.
var leastKubernetes = version.MajorMinor(1, 30)

func clusterVersion(a *plan.Analysis) Findings {
	least, who := leastKubernetes, "the installer"
	if needed, err := version.ParseGeneric(a.Release.LeastKubernetes); err == nil && needed.AtLeast(least) {
		least, who = needed, "this release"
	}
	if have, err := version.ParseGeneric(a.Snapshot.Version); err == nil && !have.AtLeast(least) {
		return Findings{{ClusterTooOld, Error, "", fmt.Sprintf("the cluster runs Kubernetes %s, and %s needs %d.%d", have, who, least.Major(), least.Minor()),
			"upgrade the cluster first"}}
	}
	return nil
}

func stages(a *plan.Analysis) (findings Findings) {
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

func kinds(a *plan.Analysis) (findings Findings) {
	for _, t := range a.Targets {
		if t.Served() || a.Snapshot.APIs.Failed[t.Ref.Group] {
			continue
		}
		kind, mayAppear := t.Object.GetAPIVersion()+" "+t.Ref.Kind, a.MayBeServedLater(t)
		other, known := a.Admission.APIs.Preferred(t.Ref.GroupKind())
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

func namespaces(a *plan.Analysis) (findings Findings) {
	if a.Options.CreateNamespace {
		return nil
	}
	for _, name := range a.MissingNamespaces() {
		findings = append(findings, Finding{NamespaceMissing, Error, object.NewRef(object.Namespace, "", name).String(),
			"the release has objects in this namespace, which does not exist and which it does not ship", "add --create-namespace"})
	}
	return findings
}

func terminating(a *plan.Analysis) Findings {
	deleting := slices.Clone(a.Terminating)
	for _, t := range a.Targets {
		if t.Action == plan.Postpone && t.Live != nil {
			deleting = append(deleting, t.Live)
		}
	}
	return Deleting(deleting)
}

func repairable(a *plan.Analysis) Findings {
	installed := len(a.Webhooks) > 0 && slices.ContainsFunc(a.Snapshot.Webhooks, a.Ownership.Owns) ||
		slices.ContainsFunc(a.Targets, func(t *plan.Target) bool { return t.Live != nil && !t.Ref.Is(object.Namespace) })
	if !a.History.IsEmpty() || installed {
		return nil
	}
	return Findings{{NothingToRepair, Error, "", "nothing of this release is in the cluster", "install it with installer apply, or check --context"}}
}

func crds(a *plan.Analysis) (findings Findings) {
	for _, t := range a.Targets {
		if !t.Ref.Is(object.CRD) || t.Live == nil || t.Action == "" {
			continue
		}
		from, to := object.String(t.Live.Object, "spec", "scope"), object.String(t.Object.Object, "spec", "scope")
		if from != to && to != "" {
			findings = append(findings, Finding{CRDScopeChanged, Error, t.Ref.String(),
				fmt.Sprintf("its scope would change from %s to %s, which needs the CRD and all its objects deleted", from, to),
				"keep the scope, or export the objects and delete the CRD yourself"})
		}
		if dropped := t.DroppedVersions(); len(dropped) > 0 && !a.Options.MigrateStorage {
			findings = append(findings, Finding{StoredVersionDropped, Error, t.Ref.String(),
				fmt.Sprintf("the release drops %s, in which objects may still be stored", strings.Join(dropped, ", ")), "add --migrate-storage"})
		}
	}
	return findings
}
