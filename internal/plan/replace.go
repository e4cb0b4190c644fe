package plan

import (
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/utils/ptr"

	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// TearingDown is the value of History.TornDown while a teardown has begun and not finished.
const TearingDown = "begun"

// tearsDown reports whether the run starts by deleting the release's objects.
func tearsDown(a *Analysis) bool {
	if a.Options.Strategy != Replacing || a.History.TornDown == a.Digest {
		return false
	}
	// With another revision torn down, whatever runs now is that revision's.
	return a.Options.Force || a.History.Installed != a.Digest || a.History.TornDown != ""
}

func decideReplace(a *Analysis) {
	if !tearsDown(a) {
		return
	}
	for _, t := range a.Targets {
		if t.Live != nil && t.Owner == "" && t.Action != Postpone && a.mayDelete(t.deletion(safety.Teardown)) {
			t.tornDown = true
			t.writeAsNew(Create, "replaced")
		}
	}
	deletes := teardownSteps(a)
	if a.Replaces = len(deletes) > 0 || a.History.TornDown == TearingDown; !a.Replaces {
		return
	}
	gone := vanished(a)
	for _, step := range deletes {
		gone[step.Object] = a.Snapshot.Live[step.Object]
	}
	a.drain(gone)
}

// vanished returns the objects that should exist and do not. A killed run may have deleted
// a workload among them, whose pods are still stopping.
func vanished(a *Analysis) map[object.Ref]*object.Object {
	gone := map[object.Ref]*object.Object{}
	for ref, previous := range a.History.Previous {
		if a.Snapshot.Live[ref] == nil {
			gone[ref] = previous
		}
	}
	for _, t := range a.Targets {
		if t.Live == nil {
			gone[t.Ref] = t.Object
		}
	}
	return gone
}

func (a *Analysis) drain(gone map[object.Ref]*object.Object) {
	for _, ref := range object.SortedRefs(gone) {
		if ref.IsWorkload() {
			a.drained, a.grace = append(a.drained, ref), max(a.grace, object.GracePeriod(gone[ref]))
		}
	}
}

func teardownSteps(a *Analysis) []Step {
	steps := droppedSteps(a, Teardown, Delete)
	for _, t := range a.Targets {
		if t.tornDown {
			steps = append(steps, a.deleteStep(t.Live, safety.Teardown, "replaced"))
		}
	}
	return steps
}

// teardownWaves deletes workloads, waits for their pods, and only then deletes what those used.
// A pod that has lost its rights cannot release its Lease.
func teardownWaves(a *Analysis) [][]Step {
	finalized, rest := split(teardownSteps(a), func(step Step) bool {
		return slices.ContainsFunc(a.Dropped, func(d Dropped) bool { return d.needsController && d.Ref == step.Object })
	})
	workloads, rest := split(rest, func(step Step) bool {
		return step.Object.IsWorkload() || step.Object.Is(object.Autoscaler)
	})
	var drains []Step
	for _, workload := range a.drained {
		drains = append(drains, quiet(a.wait(PodsAreGone, workload, "")))
	}
	return slices.Concat(workloadsLast(finalized), [][]Step{workloads, drains}, aggregatesFirst(a, rest))
}

// ownAccess returns the objects through which the installer's own user has its rights.
func ownAccess(snapshot Snapshot) map[object.Ref]bool {
	access, user := map[object.Ref]bool{}, ptr.Deref(snapshot.User, authenticationv1.UserInfo{})
	if namespace, name, err := serviceaccount.SplitUsername(user.Username); err == nil {
		access[object.NewRef(object.ServiceAccount, namespace, name)] = true
	}
	for ref, live := range snapshot.Live {
		if user.Username == "" && (ref.Group == object.Role.Group || ref.Is(object.ServiceAccount)) {
			access[ref] = true // Any of these could be the installer's.
		}
		if role, binds := roleBoundTo(user, ref, live); binds {
			access[ref], access[role] = true, true
		}
	}
	return access
}
