package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// Records returns the records of all releases, by name.
func (i *Installer) Records(ctx context.Context, request Request) ([]*state.Record, error) {
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	records, err := i.store(request).Records(ctx)
	return slices.SortedFunc(maps.Values(records), func(a, b *state.Record) int {
		return strings.Compare(a.Name, b.Name)
	}), err
}

// Record returns the record of the request's release. It refuses if there is none, or if that is for another namespace.
func (i *Installer) Record(ctx context.Context, request Request) (*state.Record, error) {
	records, err := i.Records(ctx, request)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, record := range records {
		if record.Name == request.Release.Name {
			return record, i.holdToBinding(ctx, request, record)
		}
		names = append(names, record.Name)
	}
	known := "it holds none; check --context and --state-namespace"
	if len(names) > 0 {
		known = "it holds " + strings.Join(names, ", ")
	}
	return nil, refuse("namespace %s has no release %s: %s", request.Options.StateNamespace, request.Release.Name, known)
}

// History is Record for those who need the list of revisions, and refuses if that is lost.
func (i *Installer) History(ctx context.Context, request Request) (*state.Record, error) {
	record, err := i.Record(ctx, request)
	if err == nil && record.Damage.Revisions {
		return nil, refuse("%s is damaged: %s; apply the release from its source, or restore the Secret",
			recordRef(request.Options.StateNamespace, record.Name), record.Damage.Unreadable())
	}
	return record, err
}

// Stored returns the request with the content of one of the record's revisions, which may be nil.
func (i *Installer) Stored(ctx context.Context, request Request, revision *state.Revision) (Request, error) {
	if revision == nil {
		return request, refuse("release %s has no stored revision; give its source with -f", request.Release.Name)
	}
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	release, err := state.Get[plan.Release](ctx, i.store(request), request.Release.Name, revision.Content)
	if errors.Is(err, state.ErrDamaged) {
		return request, refuse("revision %d: %v; apply the release from its source", revision.Number, err)
	}
	request.Release, request.Findings, request.Chart, request.rendering, request.Decode = release, nil, nil, nil, nil
	request.isStored = true
	return request, err
}

// Rollback applies a stored revision. For number 0 it picks the last good one before the present state.
// If a daemon manages the release, it is suspended first.
func (i *Installer) Rollback(ctx context.Context, request Request, number int) *Result {
	request.suspends = true
	return i.rollback(ctx, request, number)
}

func (i *Installer) rollback(ctx context.Context, request Request, number int) *Result {
	request, err := i.rollbackRequest(ctx, request, number)
	if err != nil {
		return &Result{Release: request.Release.Name, Err: err}
	}
	return i.Apply(ctx, request)
}

// PreviewRollback reads the cluster and plans a rollback.
func (i *Installer) PreviewRollback(ctx context.Context, request Request, number int) (*Preview, error) {
	request, err := i.rollbackRequest(ctx, request, number)
	if err != nil {
		return nil, err
	}
	return i.Preview(ctx, request)
}

func (i *Installer) rollbackRequest(ctx context.Context, request Request, number int) (Request, error) {
	record, err := i.History(ctx, request)
	if err != nil {
		return request, err
	}
	revision, err := rollbackTarget(record, number)
	if err != nil {
		return request, err
	}
	// A stored revision cannot have been cut off.
	request.Options.AllowMassPrune, request.Options.Rollback, request.rollbackOf = true, true, revision.Number
	stored, err := i.Stored(ctx, request, revision)
	if stored.Release.Name = request.Release.Name; err == nil {
		stored.Findings, err = i.checkOlderValues(ctx, stored, record)
	}
	return stored, err
}

func rollbackTarget(record *state.Record, number int) (*state.Revision, error) {
	latest, current := record.Latest(), record.Revision(record.Current)
	switch {
	case number != 0 && record.Revision(number) != nil:
		return record.Revision(number), nil
	case number != 0 && (latest == nil || latest.RollbackOf != number):
		return nil, refuse("release %s has no revision %d; see installer history %[1]s", record.Name, number)
	case latest != nil && latest.RollbackOf != 0:
		// The same command must finish a killed rollback, not undo it.
		return latest, nil
	case current != nil && current != latest:
		return current, nil
	}
	for n := len(record.Revisions) - 1; n >= 0 && current != nil; n-- {
		if revision := &record.Revisions[n]; revision.Outcome.Status == state.Succeeded &&
			(revision.Digest != current.Digest || revision.Rules != current.Rules) {
			return revision, nil
		}
	}
	return nil, refuse("release %s has no earlier revision that succeeded", record.Name)
}

// NameForRepair finds the release that the objects belong to, or makes a name under which to lock the repair.
func (i *Installer) NameForRepair(ctx context.Context, request Request) (string, error) {
	records, err := i.Records(ctx, request)
	if err != nil {
		return "", err
	}
	request.Release.Name = "repair"
	desired, _ := plan.Resolve(request.Release, plan.APIs{})
	best, mostShared := fmt.Sprintf("repair-%.10s", plan.Digest(desired)), len(desired)/2
	for _, record := range records {
		shared := 0
		for _, d := range desired {
			if _, listed := record.Inventory[d.Ref]; listed {
				shared++
			}
		}
		if shared > mostShared {
			best, mostShared = record.Name, shared
		}
	}
	return best, nil
}

// RecordsIn returns the records of the releases in the request's namespace, or all if it names none.
func (i *Installer) RecordsIn(ctx context.Context, request Request) (records []*state.Record, err error) {
	all, err := i.Records(ctx, request)
	for _, record := range all {
		request.Release.Name = record.Name
		if findings, err := i.checkBinding(ctx, request, record); err != nil {
			return nil, err
		} else if len(findings) == 0 {
			records = append(records, record)
		}
	}
	return records, err
}

// ClusterID returns the UID that names the cluster. Zero is the default timeout.
func (i *Installer) ClusterID(ctx context.Context, timeout time.Duration) (string, error) {
	ctx, limit := limitTime(ctx, timeout)
	defer limit.stop()
	return i.Client.ID(ctx)
}
