package daemon

import (
	"errors"
	"reflect"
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

func TestPackedChartIsKnownToItsSiblings(t *testing.T) {
	replicas := &object.Object{Object: map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "spec": map[string]any{"replicas": int64(2)}}}
	for _, documents := range [][]object.Document{nil, {{Object: replicas, Origin: "a.yaml:1"}}} {
		release := record.Release{Name: "chart", Chart: &object.Chart{}, Documents: documents}
		releases := []Wanted{Wanted{Request: rollout.ApplyRequest{Request: gather.Request{Release: release}}}.pack()}
		introduce(releases)
		request := releases[0].Request
		if request.Release.Documents != nil || request.Siblings.Load != nil {
			t.Fatalf("%d objects are not packed, or the chart counts as unread", len(request.Release.Documents))
		}
		if got := request.Siblings.Loaded["chart"](); !reflect.DeepEqual(got, release) {
			t.Errorf("got %v, want %v", got, release)
		}
	}
}
