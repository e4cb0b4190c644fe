package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// A release stays where it was installed. In another namespace, or under another name for its chart, all its objects
// would be new ones, and those that run would be pruned.

// Binding returns where the request's release is installed. It is zero for one that is not.
func (i *Installer) Binding(ctx context.Context, request Request) (state.Binding, error) {
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	i = i.sharing()
	preview := &Preview{}
	if err := readRecordsOrSummary(ctx, i.store(request), request, preview); err != nil {
		return state.Binding{}, fmt.Errorf("cannot use the cluster at %s: %w", i.Client.Config.Host, err)
	}
	return i.bindingOf(ctx, request, preview.records[request.Release.Name])
}

// bindingOf takes nil for a release without a record. It turns to the revision for a record that does not say, and then to the inventory.
func (i *Installer) bindingOf(ctx context.Context, request Request, record *state.Record) (state.Binding, error) {
	switch {
	case record == nil, record.Outcome.Status == state.Uninstalled:
		return state.Binding{}, nil
	case record.Namespace != "":
		return record.Binding, nil
	case record.Effective() != nil:
		stored, err := state.Get[plan.Release](ctx, i.store(request), record.Name, record.Effective().Content)
		if !errors.Is(err, state.ErrDamaged) {
			return state.Binding{Namespace: stored.Namespace, ReleaseName: stored.ReleaseName}, err
		}
	case record.Damage.Revisions:
		contents, err := i.store(request).Salvage(ctx, record)
		if err != nil {
			return state.Binding{}, err
		} else if len(contents) > 0 {
			newest := contents[len(contents)-1]
			return state.Binding{Namespace: newest.Namespace, ReleaseName: newest.ReleaseName}, nil
		}
	}
	if namespaces := namespacesOf(record.Inventory); len(namespaces) == 1 {
		return state.Binding{Namespace: namespaces[0]}, nil
	}
	return state.Binding{}, nil
}

func namespacesOf[V any](objects map[object.Ref]V) []string {
	names := map[string]bool{}
	for ref := range objects {
		if ref.Namespace != "" {
			names[ref.Namespace] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// checkBinding finds a request that is for another place than its release's. What the request leaves open is no fault.
func (i *Installer) checkBinding(ctx context.Context, request Request, record *state.Record) (findings check.Findings, err error) {
	asked := request.Release
	if asked.Namespace == "" && asked.ReleaseName == "" {
		return nil, nil
	}
	bound, err := i.bindingOf(ctx, request, record)
	if err != nil || bound.Namespace == "" {
		return nil, err
	}
	if asked.Namespace != "" && asked.Namespace != bound.Namespace && !isHarmless(request, record, bound.Namespace) {
		finding := check.OtherNamespace(asked.Name, bound.Namespace, asked.Namespace)
		if request.isStored {
			finding = check.RevisionElsewhere(asked.Name, bound.Namespace, asked.Namespace)
		}
		findings = append(findings, finding)
	}
	if installed := cmp.Or(bound.ReleaseName, asked.Name); (asked.ReleaseName != "" || request.Chart != nil) && asked.HelmName() != installed {
		findings = append(findings, check.OtherReleaseName(asked.Name, installed, asked.HelmName()))
	}
	return findings.Finished(request.Options.SkipChecks), nil
}

// isHarmless covers a release whose objects all name their namespace, and that once got a default which it never used.
func isHarmless(request Request, record *state.Record, bound string) bool {
	used := namespacesOf(record.Inventory)
	if request.isStored {
		return !slices.Contains(namespacesOf(request.Release.Objects(plan.APIs{})), request.Release.Namespace) || slices.Contains(used, request.Release.Namespace)
	}
	// With a second namespace, -n would seem to narrow an uninstall to one of them.
	return (!request.uninstalls || len(used) == 1) && !slices.Contains(used, bound) && slices.Contains(used, request.Release.Namespace)
}

// misplaced ends the reading of a request that checkBinding has found fault with.
type misplaced struct {
	record   *state.Record
	findings check.Findings
}

func (m misplaced) Error() string {
	first := m.findings[0]
	return fmt.Sprintf("%s: %s; %s", first.Code, first.Message, first.Fix)
}

func (m misplaced) Unwrap() error { return Refusal{m.Error()} }

// holdToBinding is checkBinding with an error in place of the findings.
func (i *Installer) holdToBinding(ctx context.Context, request Request, record *state.Record) error {
	findings, err := i.checkBinding(ctx, request, record)
	if len(findings) > 0 {
		return misplaced{record, findings}
	}
	return err
}
