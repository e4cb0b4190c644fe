package rollout

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/record"
)

// plan makes the preview of a round. If a recalled revision leaves anything to do, the input is decoded after all.
func (p *pass) plan(ctx context.Context) (*Preview, error) {
	preview, err := p.previewer(ctx, p.attempt())
	if p.decode == nil || err != nil || (!preview.Plan.Stores && !preview.Findings.Has(check.Error)) {
		return preview, err
	}
	recalled := p.request.Release
	p.request, err = p.decode(p.request)
	p.decode = nil
	if err != nil {
		return nil, err
	}
	// A second plan would wait once more for each webhook that hangs.
	if isStoredAs(p.request.Release, recalled) {
		return preview, nil
	}
	return p.previewer(ctx, p.attempt())
}

func (p *pass) attempt() attempt {
	return attempt{reader: p.by.reader(p.installer, p.result.Release), request: p.request, refused: maps.Clone(p.refused), neverRuns: p.by.neverRuns}
}

// isStoredAs reports whether a stored revision holds all of a release.
func isStoredAs(release, stored record.Release) bool {
	encoded, err := json.Marshal(release)
	storedEncoded, _ := json.Marshal(stored)
	return err == nil && len(release.Stepwise) == 0 && bytes.Equal(encoded, storedEncoded)
}
