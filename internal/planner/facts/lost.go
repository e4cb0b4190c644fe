package facts

import (
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// HasLostRecord reports whether the release has been installed although no record says so: it has written an object
// that the inventory lacks, in a stage after the first hooks.
func (in Input) HasLostRecord() bool {
	return in.History.Installed == "" && slices.ContainsFunc(in.Desired, func(d Desired) bool {
		_, listed := in.History.Inventory[d.Ref]
		live := in.Snapshot.Live[d.Ref]
		return !listed && !d.Hook && live != nil && !d.Ref.Is(object.Namespace, object.CRD) && in.HasWritten(live)
	})
}

// HasWritten reports whether the release has written a live object that is no hook.
func (in Input) HasWritten(live *object.Object) bool {
	return !object.IsHook(live) && object.ReleaseOf(live) == in.Release.Name && slices.Contains(object.Owners(live, nil), object.Manager(in.Release.Name))
}

// Missing returns the objects of built-in kinds that the release's own namespace lacks.
func (in Input) Missing() (missing []Desired) {
	for _, d := range in.Desired {
		if d.Ref.Namespace == in.Release.Namespace && d.Ref.IsBuiltIn() && d.Served() && !d.Hook && in.Snapshot.Live[d.Ref] == nil {
			missing = append(missing, d)
		}
	}
	return missing
}

// WouldOnlyRecord reports whether all objects are live as they are shipped, but for hand edits, and no hook would run at an upgrade.
func (in Input) WouldOnlyRecord() bool {
	return !slices.ContainsFunc(in.Desired, func(d Desired) bool {
		if object.IsHook(d.Object) {
			return object.RunsOn(d.Object, object.OnUpgrade)
		}
		live := in.Snapshot.Live[d.Ref]
		return live == nil || slices.ContainsFunc(object.Differences(in.AfterRun(d), live, object.Manager(in.Release.Name)),
			func(difference object.Difference) bool { return !difference.Slight })
	})
}

// LostHooks returns the hook objects that a workload needs, and that are gone. No event would make them again.
func (f *Facts) LostHooks() (lost []object.Ref) {
	for _, d := range f.ShippedHooks {
		stays := object.RunsOn(d.Object, object.OnInstall, object.OnUpgrade) && !object.HasDeletePolicy(d.Object, object.HookSucceeded)
		if stays && f.Snapshot.Live[d.Ref] == nil && f.Target(d.Ref) == nil && !d.Ref.IsWorkload() && f.isNeededByAWorkload(d) {
			lost = append(lost, d.Ref)
		}
	}
	return lost
}

// isNeededByAWorkload covers what a pod names, and the bindings and roles of its account.
func (f *Facts) isNeededByAWorkload(hook Desired) bool {
	return slices.ContainsFunc(f.Targets, func(t *Target) bool {
		if !t.Ref.KeepsPodsRunning() {
			return false
		}
		user := authenticationv1.UserInfo{Username: object.AccountOf(t.Final)}
		return slices.Contains(object.Needs(t.Final), hook.Ref) || slices.ContainsFunc(f.Desired, func(d Desired) bool {
			role, binds := object.RoleBoundTo(user, d.Ref, d.Object)
			return binds && (d.Ref == hook.Ref || role == hook.Ref)
		})
	})
}

// LacksAnything reports whether a repair might find something to bring back.
func (f *Facts) LacksAnything() bool {
	isMissing := func(t *Target) bool { return t.Live == nil && !t.Ref.Is(object.Job) }
	return f.IsCluster() || slices.ContainsFunc(f.Targets, isMissing) || len(f.LostHooks()) > 0 || len(f.secretsForJobs()) > 0 ||
		slices.ContainsFunc(f.Webhooks.Remaining, webhook.Webhook.LacksCA)
}
