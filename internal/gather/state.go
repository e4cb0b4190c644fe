package gather

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// stored is what can be read with only the release's name.
type stored struct {
	apis    object.APIs
	version string
	record  *state.Record
	records map[string]*state.Record
	journal record.Journal
	// salvaged is the digest of the newest stored content, if the record's list of revisions is lost.
	salvaged string
	// forbidden is set if the request is partial, and the user may not read the records.
	forbidden error
}

func (s stored) result(request Request, input facts.Input, findings ...check.Findings) Result {
	return Result{Input: input, Request: request, Findings: slices.Concat(findings...), Record: s.record, Records: s.records, Journal: s.journal}
}

// readState comes before the objects are read, so that an unchanged record vouches for them once the lock is held.
func (r Reader) readState(ctx context.Context, request Request) (s stored, err error) {
	store := r.Store(request)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		s.apis, err = r.Client.Discover(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		s.version, err = r.Client.Version(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		s.records, s.forbidden, err = recordsOrSummary(groupCtx, store, request)
		return err
	})
	if err := group.Wait(); err != nil {
		return s, err
	}
	for _, dependency := range request.Assumed {
		s.apis = s.apis.WithCRDs(dependency.CRDs())
	}
	s.record = cmp.Or(s.records[request.Release.Name], state.NewRecord(request.Release.Name))
	for _, rec := range s.records {
		newest, err := salvage(ctx, store, rec, s.apis)
		if err != nil {
			return s, err
		}
		if rec == s.record && rec.Damage.Revisions {
			s.salvaged = newest
		}
	}
	s.journal, err = store.Journal(ctx, s.record)
	s.record.Rebuilt = s.record.Rebuilt || s.record.Damage.Unreadable() != ""
	return s, err
}

func (s stored) history() facts.History {
	rec := s.record
	history := facts.History{
		Inventory: maps.Clone(rec.Inventory), TornDown: rec.TornDown, Carried: s.journal.Carried,
		UsedElsewhere: UsedElsewhere(s.records, rec.Name), FailedUpgrades: FailedUpgrades(s.records),
		Unsettled:      rec.Rebuilt || (rec.Version() != "" && rec.Outcome.Status != record.Succeeded),
		Killed:         rec.Outcome.Status == record.Running,
		UninstallBegun: rec.UninstallBegun || rec.Outcome.Status == record.Uninstalling,
		// Losing a record is no reason to replace what runs.
		Installed: s.salvaged, Attempted: s.salvaged, Hooks: rec.Hooks, Proofs: rec.Proofs, Registered: rec.Registered, Answered: rec.Answered,
	}
	if latest := rec.Latest(); latest != nil {
		history.Attempted = latest.Digest
	}
	if current := rec.Revision(rec.Current); current != nil {
		history.Installed, history.InstalledRules = current.Digest, current.Rules
	}
	for _, entry := range s.journal.Unchecked {
		history.Unchecked = append(history.Unchecked, entry.Ref)
	}
	for _, configuration := range s.journal.Unproven {
		history.Unproven = append(history.Unproven, object.RefOf(configuration))
	}
	return history
}

// UsedElsewhere maps what other releases use, the namespaces and kinds of their objects included, to a user's name.
func UsedElsewhere(records map[string]*state.Record, release string) map[object.Ref]string {
	used := map[object.Ref]string{}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(records))) {
		if name == release {
			continue
		}
		for ref := range records[name].Inventory {
			namespace, kind := object.NewRef(object.Namespace, "", ref.Namespace), object.NewRef(ref.GroupKind(), "", "")
			used[ref], used[namespace], used[kind] = name, name, name
		}
	}
	return used
}

// FailedUpgrades names the releases whose newest revision has failed, while an earlier one is in force.
func FailedUpgrades(records map[string]*state.Record) (names []string) {
	for name, rec := range records {
		if latest := rec.Latest(); rec.Current != 0 && latest != nil && latest.Number != rec.Current && latest.Outcome.Status == record.Failed {
			names = append(names, name)
		}
	}
	return names
}
