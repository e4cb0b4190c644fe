package rollout_test

import (
	"testing"

	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/rollout"
)

func TestRecalledRevisionOnlyEverShowsThatThereIsNothingToDo(t *testing.T) {
	e := begin(t)
	shipped := configMap("settings", "colour: blue")
	fromInput := func() rollout.ApplyRequest {
		request := e.request(shipped)
		request.Release.InputDigest = "same"
		return request
	}
	e.Check(e.installer.Apply(t.Context(), fromInput()).Err)
	other := fromInput()
	other.Release.InputDigest = "other"
	if _, found := <-e.installer.Reader().Recall(t.Context(), other.Request); found {
		t.Error("other input is recalled")
	}

	for _, test := range []struct {
		name             string
		disturb          func(recalled *object.Object)
		decodes, changes int
	}{
		{"all is well", func(*object.Object) {}, 0, 0},
		{"drift", func(*object.Object) { e.Check(e.Client.Delete(t.Context(), e.find(shipped))) }, 1, 1},
		{"a forged revision", func(recalled *object.Object) { object.Set(recalled.Object, "red", "data", "colour") }, 1, 0},
	} {
		request, decodes := fromInput(), 0
		request.Release = <-e.installer.Reader().Recall(t.Context(), request.Request)
		request.Decode = func(gather.Request) (gather.Request, error) {
			decodes++
			return fromInput().Request, nil
		}
		test.disturb(request.Release.Documents[0].Object)
		result := e.installer.Apply(t.Context(), request)
		if colour := e.field(shipped, "/data/colour"); result.Err != nil || decodes != test.decodes || len(result.Changes) != test.changes || colour != "blue" {
			t.Errorf("%s: got %v, %d decodes, the colour %s, and %v", test.name, result.Err, decodes, colour, result.Changes)
		}
	}
}
