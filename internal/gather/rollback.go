package gather

import (
	"context"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// Earlier returns the request with the stored revision that a rollback applies. For number 0 that is the last good one before the present state.
func (r Reader) Earlier(ctx context.Context, request Request, number int) (Request, error) {
	rec, err := r.History(ctx, request)
	if err != nil {
		return request, err
	}
	revision, err := rollbackTarget(rec, number)
	if err != nil {
		return request, err
	}
	earlier, err := r.Stored(ctx, request, revision)
	if err != nil {
		return request, err
	}
	earlier.Release.Name = request.Release.Name
	earlier.Findings, err = r.checkOlderValues(ctx, earlier, rec)
	return earlier, err
}

func rollbackTarget(rec *state.Record, number int) (*record.Revision, error) {
	latest, current := rec.Latest(), rec.Revision(rec.Current)
	switch {
	case number != 0 && rec.Revision(number) != nil:
		return rec.Revision(number), nil
	case number != 0 && (latest == nil || latest.RollbackOf != number):
		return nil, check.Refuse("release %s has no revision %d; see installer history %[1]s", rec.Name, number)
	case latest != nil && latest.RollbackOf != 0:
		// The same command must finish a killed rollback, not undo it.
		return latest, nil
	case current != nil && current != latest:
		return current, nil
	}
	for n := len(rec.Revisions) - 1; n >= 0 && current != nil; n-- {
		if revision := &rec.Revisions[n]; revision.Outcome.Status == record.Succeeded &&
			(revision.Digest != current.Digest || revision.Rules != current.Rules) {
			return revision, nil
		}
	}
	return nil, check.Refuse("release %s has no earlier revision that succeeded", rec.Name)
}
