package decide

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/safety"
)

// HookPolicy is what a hook's delete policies come to, once package safety has had its say.
type HookPolicy struct {
	// Replaces deletes an object of the hook's name before the write.
	Replaces bool
	// AfterSuccess deletes the object once its phase has succeeded.
	AfterSuccess bool
	// AfterFailure deletes it when its phase fails: IfItFailed by its own failure, and IfAnotherFailed by another's.
	AfterFailure, IfItFailed, IfAnotherFailed bool
	// Doubt says what was not read, if only that keeps the object.
	Doubt string
	// Lookups are what package safety has asked for.
	Lookups []safety.Lookup
}

func withPolicies(f *facts.Facts, hooks []*Hook) (all []*Hook) {
	for _, before := range hooks {
		h := *before
		h.Policy = policyOf(f, before, hooks)
		all = append(all, &h)
	}
	return all
}

func policyOf(f *facts.Facts, h *Hook, all []*Hook) (policy HookPolicy) {
	mayDelete := func(purpose safety.Purpose) bool {
		answer := f.Safety.MayDelete(h.Deletion(f, purpose))
		policy.Doubt = cmp.Or(policy.Doubt, doubtOf(answer))
		policy.Lookups = append(policy.Lookups, answer.Needs...)
		return answer.Yes()
	}
	policy.IfItFailed = h.Runs() && object.HasDeletePolicy(h.Object, object.HookFailed)
	policy.IfAnotherFailed = object.HasDeletePolicy(h.Object, object.HookSucceeded)
	mayFail := slices.ContainsFunc(all, func(other *Hook) bool {
		return other.Starts() && other.Phase == h.Phase && ((other == h && policy.IfItFailed) || (other != h && policy.IfAnotherFailed))
	})
	policy.AfterFailure = h.Due && mayFail && mayDelete(safety.CleanUpHook)
	policy.Replaces = h.Due && (h.Runs() || (object.HasDeletePolicy(h.Object, object.BeforeHookCreation) && mayDelete(safety.ReplaceHook)))
	policy.AfterSuccess = h.IsWritten() && object.HasDeletePolicy(h.Object, object.HookSucceeded) && mayDelete(safety.CleanUpHook)
	return policy
}

// Deletion describes the deletion of the hook's object, for package safety.
func (h *Hook) Deletion(f *facts.Facts, purpose safety.Purpose) safety.Deletion {
	return safety.Deletion{Purpose: purpose, Live: h.Live, Shipped: h.Object, Ours: h.managers(f)}
}

// Overwrite describes a new value for a key of the hook's live object, for package safety.
func (h *Hook) Overwrite(f *facts.Facts, key object.Key) safety.Overwrite {
	return safety.Overwrite{Live: h.Live, Key: key, Previous: f.History.Previous[h.Ref], Rules: h.Rules, Ours: h.managers(f)}
}

// Replacement is the purpose for which a hook's earlier object makes way for it.
func (h *Hook) Replacement() safety.Purpose {
	if h.Runs() {
		return safety.Rerun
	}
	return safety.ReplaceHook
}

// managers counts another tool's fields as the hook's, if that tool has written the object as a hook or as the release's.
func (h *Hook) managers(f *facts.Facts) []string {
	if h.Live == nil || (!object.IsHook(h.Live) && f.Target(h.Ref) == nil) {
		return []string{f.Manager}
	}
	return append(slices.DeleteFunc(object.Owners(h.Live, nil), func(manager string) bool {
		byHand := object.ToolOf(manager) == object.Kubectl && object.ReleaseOf(h.Live) != ""
		return byHand || !object.IsInstallTool(manager)
	}), f.Manager)
}
