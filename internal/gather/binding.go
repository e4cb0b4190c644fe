package gather

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// A release stays where it was installed. In another namespace, or under another name for its chart, all its objects
// would be new ones, and those that run would be pruned.

// Binding returns where the request's release is installed. It is zero for one that is not.
func (r Reader) Binding(ctx context.Context, request Request) (record.Binding, error) {
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	r = r.sharing()
	records, _, err := recordsOrSummary(ctx, r.Store(request), request)
	if err != nil {
		return record.Binding{}, fmt.Errorf("cannot use the cluster at %s: %w", r.Client.Config.Host, err)
	}
	return r.bindingOf(ctx, request, records[request.Release.Name])
}

// bindingOf takes nil for a release without a record. It turns to the revision for a record that does not say, and then to the inventory.
func (r Reader) bindingOf(ctx context.Context, request Request, rec *state.Record) (record.Binding, error) {
	switch {
	case rec == nil, rec.Outcome.Status == record.Uninstalled:
		return record.Binding{}, nil
	case rec.Namespace != "":
		return rec.Binding, nil
	case rec.Effective() != nil:
		stored, err := state.Get[record.Release](ctx, r.Store(request), rec.Name, rec.Effective().Content)
		if !errors.Is(err, state.ErrDamaged) {
			return record.Binding{Namespace: stored.Namespace, ReleaseName: stored.ReleaseName}, err
		}
	case rec.Damage.Revisions:
		contents, err := r.Store(request).Salvage(ctx, rec)
		if err != nil {
			return record.Binding{}, err
		} else if len(contents) > 0 {
			newest := contents[len(contents)-1]
			return record.Binding{Namespace: newest.Namespace, ReleaseName: newest.ReleaseName}, nil
		}
	}
	if namespaces := namespacesOf(rec.Inventory); len(namespaces) == 1 {
		return record.Binding{Namespace: namespaces[0]}, nil
	}
	return record.Binding{}, nil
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

// namespaceRule says whether a release may be taken to another namespace than the one that it is bound to.
// That is for a release whose objects all name their namespace, and that once got a default which it never used.
type namespaceRule struct {
	// allows is given the namespaces that the release has objects in.
	allows  func(bound, asked string, used []string) bool
	finding func(release, bound, asked string) check.Finding
}

var (
	ruleForSource = namespaceRule{finding: check.OtherNamespace, allows: func(bound, asked string, used []string) bool {
		return !slices.Contains(used, bound) && slices.Contains(used, asked)
	}}
	// With a second namespace, -n would seem to narrow an uninstall to one of them.
	ruleForUninstall = namespaceRule{finding: check.OtherNamespace, allows: func(_, asked string, used []string) bool {
		return slices.Equal(used, []string{asked})
	}}
)

func (r Request) ruleForInstall() namespaceRule {
	if r.Revision == 0 {
		return ruleForSource
	}
	return namespaceRule{finding: check.RevisionElsewhere, allows: func(_, asked string, used []string) bool {
		return slices.Contains(used, asked) || !slices.Contains(namespacesOf(r.Release.Objects(object.APIs{})), asked)
	}}
}

// checkBinding finds a request that is for another place than its release's. What the request leaves open is no fault.
func (r Reader) checkBinding(ctx context.Context, request Request, rec *state.Record, rule namespaceRule) (findings check.Findings, err error) {
	asked := request.Release
	if asked.Namespace == "" && asked.ReleaseName == "" {
		return nil, nil
	}
	bound, err := r.bindingOf(ctx, request, rec)
	if err != nil || bound.Namespace == "" {
		return nil, err
	}
	if asked.Namespace != "" && asked.Namespace != bound.Namespace && !rule.allows(bound.Namespace, asked.Namespace, namespacesOf(rec.Inventory)) {
		findings = append(findings, rule.finding(asked.Name, bound.Namespace, asked.Namespace))
	}
	if installed := cmp.Or(bound.ReleaseName, asked.Name); (asked.ReleaseName != "" || request.Chart != nil) && asked.HelmName() != installed {
		findings = append(findings, check.OtherReleaseName(asked.Name, installed, asked.HelmName()))
	}
	return findings.Finished(request.SkipChecks), nil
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

func (m misplaced) Unwrap() error { return check.Refusal{Reason: m.Error()} }

// holdToBinding is checkBinding with an error in place of the findings.
func (r Reader) holdToBinding(ctx context.Context, request Request, rec *state.Record, rule namespaceRule) error {
	findings, err := r.checkBinding(ctx, request, rec, rule)
	if len(findings) > 0 {
		return misplaced{rec, findings}
	}
	return err
}
