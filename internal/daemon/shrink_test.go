package daemon

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/source"
	"github.com/staged-installer/installer/internal/state"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func restAfter(t *testing.T, before, now Wanted, justStarted bool) time.Duration {
	rec := state.NewRecord("a")
	rec.Add(record.Revision{Digest: "another"})
	s := settler{
		accepted: map[string]Wanted{"a": before},
		records: func(context.Context) (map[string]*state.Record, error) {
			return map[string]*state.Record{"a": rec}, nil
		},
		stored: func(context.Context, *state.Record) (record.Release, error) { return before.Request.Release, nil },
	}
	if justStarted {
		s.accepted = nil
	}
	return s.restFor(t.Context(), Config{Releases: []Wanted{now}})
}

func withSpec(t *testing.T, spec string) (wanted Wanted) {
	decoded, err := render.Decode("f", []byte("{apiVersion: a.test/v1, kind: Thing, metadata: {name: x}, spec: {"+spec+"}}"))
	must(t, err)
	wanted.Request.Release = record.Release{Name: "a", Namespace: "ns", Documents: decoded.Documents}
	return wanted
}

func TestObjectThatIsCutShortGetsTheLongRest(t *testing.T) {
	before := withSpec(t, `a: 1, list: [{b: 1}, {c: 1, d: 1}], text: "one\ntwo\n"`)
	for spec, want := range map[string]time.Duration{
		`a: 2, list: [{b: 1}, {c: 1, d: 1}], text: "three\n", more: 1`:      shortRest,
		`a: 1, list: [{e: 1}, {b: 1}, {c: 1, d: 1}], text: "one\ntwo\nx\n"`: shortRest,
		`a: 2, list: [{b: 1}, {c: 1, d: 1}]`:                                longRest,
		`a: 1, list: [{b: 1}, {c: 1, d: 1}], text: null`:                    longRest,
		`a: 1, list: [{b: 1}, {c: 1, d: 1}], text: "one\nt\n"`:              longRest,
		`a: 1, list: [{b: 1}], text: "one\ntwo\n"`:                          longRest,
		`a: 1, list: [{b: 1}, {c: 1}], text: "one\ntwo\n"`:                  longRest,
	} {
		for _, justStarted := range []bool{false, true} {
			if got := restAfter(t, before, withSpec(t, spec), justStarted); got != want {
				t.Errorf("%s, just started %t: got %s, want %s", spec, justStarted, got, want)
			}
		}
	}
}

func TestValuesAndOverridesThatAreCutShortGetTheLongRest(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: a, version: 1.0.0}"), 0o600))
	read := func(images []config.Image, set ...string) (wanted Wanted) {
		release := config.Release{Name: "a", Sources: []config.Source{{Ref: dir}}, Images: images}
		reader := render.Reader{Loader: &source.Loader{}, Values: chart.ValueFlags{Set: set}}
		sources, err := reader.Read(t.Context(), release)
		must(t, err)
		wanted.Request.Chart, wanted.Request.Release.Name, wanted.Overrides = sources, "a", release.OverridesTree()
		return wanted
	}
	images := []config.Image{{From: "a.test", To: "b.test"}}
	before := read(images, "a=1", "b=1")
	for name, test := range map[string]struct {
		now  Wanted
		want time.Duration
	}{
		"another value":    {read(images, "a=1", "b=2"), shortRest},
		"a value less":     {read(images, "a=1"), longRest},
		"an override less": {read(nil, "a=1", "b=1"), longRest},
	} {
		if got := restAfter(t, before, test.now, false); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
