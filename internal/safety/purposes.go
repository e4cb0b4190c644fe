package safety

import (
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// These rules keep each purpose to the objects that it is for, so that no step can borrow a lenient one.

func leavesRelease(q *evaluation, d Deletion) Answer {
	ref := d.ref()
	switch {
	case (d.Purpose != Prune) != q.Uninstalls, d.Purpose == Purge && !q.Purges:
		return no(Unfit, "the run is no %s", d.Purpose)
	case q.Shipped[ref] != nil:
		return no(Unfit, "the release ships it")
	case q.Inventory[ref].Held, q.Uninstalls && q.isMadeByPods(d.Live):
		return Answer{}
	case d.Purpose == Purge && q.isOwnKind(ref):
		return Answer{}
	}
	return no(Unfit, "it is not the release's")
}

func staysInRelease(q *evaluation, d Deletion) Answer {
	if q.Shipped[d.ref()] == nil {
		return no(Unfit, "the release has nothing to put in its place")
	}
	return Answer{}
}

// keptInForce is for what a teardown updates in place although it holds no data.
func keptInForce(q *evaluation, d Deletion) Answer {
	switch ref := d.ref(); {
	case !ref.IsBuiltIn():
		return no(Data, "it is a custom resource")
	case ref.Group == object.ValidatingWebhooks.Group, ref.Is(object.APIService):
		return no(Unfit, "admission and APIs stay in force")
	case ref.Is(object.Job):
		return no(Unfit, "a Job runs once for each content")
	case q.Inventory[ref].Arriving:
		return no(Claimed, "an object that moves between releases keeps its UID")
	case q.Access[ref]:
		return no(Claimed, "the installer has its rights through it")
	}
	return Answer{}
}

func runsToAnEnd(q *evaluation, d Deletion) Answer {
	switch {
	case !d.ref().Is(object.Job, object.Pod), d.Shipped == nil:
		return no(Unfit, "it is not a Job or Pod of the release")
	case object.IsHook(d.Shipped):
		return isItsHook(q, d)
	}
	return Answer{}
}

func onlyAHook(q *evaluation, d Deletion) Answer {
	switch {
	case d.Shipped == nil, !object.IsHook(d.Shipped):
		return no(Unfit, "it is not a hook of the release")
	case q.Shipped[d.ref()] != nil && !d.ref().Is(object.Job, object.Pod):
		return no(Unfit, "the release also ships it as an ordinary object")
	}
	return isItsHook(q, d)
}

// isItsHook spares someone else's object that has a hook's name. A Job that the release once shipped plainly is its own.
func isItsHook(q *evaluation, d Deletion) Answer {
	if d.Live == nil || object.IsHook(d.Live) || (d.ref().Is(object.Job, object.Pod) && object.ReleaseOf(d.Live) == q.Release) {
		return Answer{}
	}
	return no(Unfit, "it has the name of a hook, and is none")
}

func onlyATwin(_ *evaluation, d Deletion) Answer {
	if webhook.TwinOf(d.object()) == "" {
		return no(Unfit, "it is not a twin")
	}
	return Answer{}
}

func onlyAnAggregate(q *evaluation, d Deletion) Answer {
	if d.Live == nil || !object.IsAggregated(d.Live) || q.Shipped[d.ref()] != nil || !q.Inventory[d.ref()].Held {
		return no(Unfit, "it is not an aggregated ClusterRole that leaves the release")
	}
	return Answer{}
}
