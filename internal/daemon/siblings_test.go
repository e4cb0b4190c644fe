package daemon

import (
	"errors"
	"testing"

	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
)

func TestUnreadableReleaseIsNotTakenForAnEmptyOne(t *testing.T) {
	releases := []Wanted{
		{Request: rollout.ApplyRequest{Request: gather.Request{Release: record.Release{Name: "read", Documents: make([]object.Document, 1)}}}},
		{Request: rollout.ApplyRequest{Request: gather.Request{Release: record.Release{Name: "broken"}}}, Err: errors.New("no such file")},
	}
	introduce(releases)
	siblings := releases[0].Request.Siblings
	if _, err := siblings.Load(t.Context(), gather.Reader{}); err == nil || len(siblings.Loaded) != 1 {
		t.Errorf("got %v and %v", siblings.Loaded, err)
	}
}
