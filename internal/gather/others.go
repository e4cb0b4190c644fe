package gather

import (
	"context"
	"errors"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gitops"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/state"
)

// others reads what other tools have to do with the release. Without their marks or an earlier hold, it sends no request.
func (r Reader) others(ctx context.Context, input facts.Input, earlier []object.Ref) (others facts.Others, err error) {
	if others.Holds, err = r.holds(ctx, input, earlier); err != nil {
		return others, err
	}
	if others.Namesakes, err = r.namesakes(ctx, input); err != nil {
		return others, err
	}
	others.Operator, err = r.operator(ctx, input)
	return others, err
}

func (r Reader) holds(ctx context.Context, input facts.Input, earlier []object.Ref) (holds []facts.Hold, err error) {
	var all []object.Ref
	marked := map[object.Ref][]object.Ref{}
	for _, by := range earlier {
		marked[by] = nil
	}
	for _, d := range input.Desired {
		live := input.Snapshot.Live[d.Ref]
		if live == nil || d.Hook || !slices.Contains([]string{"", input.Release.Name}, object.ReleaseOf(live)) {
			continue
		}
		all = append(all, d.Ref)
		if by, managed := object.GitOpsManagerOf(live); managed {
			marked[by] = append(marked[by], d.Ref)
		} else if by, managed := object.HelmMarkOf(live); managed && len(input.Helm.Records) == 0 {
			marked[by] = append(marked[by], d.Ref)
		}
	}
	for _, by := range object.SortedRefs(marked) {
		hold, err := r.holdOf(ctx, input.Snapshot.APIs, facts.Hold{By: by, Objects: marked[by]}, all)
		if err != nil {
			return nil, err
		} else if len(hold.Objects) > 0 {
			holds = append(holds, hold)
		}
	}
	return holds, nil
}

// holdOf asks a tool which of all the objects it has. Where it keeps no list, those with its mark stand in, or else all.
func (r Reader) holdOf(ctx context.Context, apis object.APIs, hold facts.Hold, all []object.Ref) (facts.Hold, error) {
	var listed []object.Ref
	if hold.By.Is(object.PlainHelmRelease) {
		found, _, err := state.FindHelmRelease(ctx, r.Client, hold.By.Namespace, hold.By.Name)
		if _, isDamaged := errors.AsType[check.Refusal](err); len(found) == 0 && !isDamaged {
			return facts.Hold{}, err
		}
	} else if manager, err := (gitops.Reader{Client: r.Client, APIs: apis}).Read(ctx, hold.By); manager.IsGone || err != nil {
		return facts.Hold{}, err
	} else if manager.Live == nil {
		return hold, nil
	} else {
		listed = manager.Listed()
	}
	if hold.Confirmed = true; listed != nil {
		hold.Objects = slices.DeleteFunc(slices.Clone(all), func(ref object.Ref) bool { return !slices.Contains(listed, ref) })
	} else if len(hold.Objects) == 0 {
		hold.Objects = all
	}
	return hold, nil
}

// namesakes finds the objects that the other tool has put into another of the release's namespaces, as the Tekton operator does.
func (r Reader) namesakes(ctx context.Context, input facts.Input) (map[object.Ref]*object.Object, error) {
	var namespaces []string
	for _, live := range input.Foreign() {
		if live.GetNamespace() != "" {
			namespaces = append(namespaces, live.GetNamespace())
		}
	}
	found, namespaces := map[object.Ref]*object.Object{}, object.Unique(namespaces)
	for _, d := range input.Desired {
		if input.Snapshot.Live[d.Ref] != nil || d.Hook || input.History.Installed != "" || (!d.Ref.HasKeys() && !d.Ref.KeepsPodsRunning()) {
			continue
		}
		for _, namespace := range namespaces {
			ref := object.NewRef(d.Ref.GroupKind(), namespace, d.Ref.Name)
			if slices.ContainsFunc(input.Desired, func(other facts.Desired) bool { return other.Ref == ref }) || input.Helm.Shipped[ref] != nil {
				continue
			}
			live, err := r.Client.Get(ctx, d.Resource, ref)
			if err = cluster.UnlessForbidden(err); err != nil {
				return nil, err
			} else if live != nil && object.ReleaseOf(live) == "" {
				found[d.Ref] = live
				r.Redactor.Learn(live)
			}
		}
	}
	return found, nil
}
