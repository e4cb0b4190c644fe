package daemon

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// configOf reads "a:xy b:z" as the releases a and b, with a ConfigMap for each letter. A "!" is an error.
func configOf(text string) (config Config) {
	for field := range strings.FieldsSeq(text) {
		var wanted Wanted
		name, letters, _ := strings.Cut(field, ":")
		release := &wanted.Request.Release
		if release.Name, release.Namespace = name, "ns"; letters == "!" {
			wanted.Err, letters = errFailed, ""
		}
		for _, letter := range letters {
			o := &object.Object{}
			o.SetGroupVersionKind(object.ConfigMap.WithVersion("v1"))
			o.SetName(string(letter))
			release.Documents = append(release.Documents, object.Document{Object: o})
		}
		config.Releases = append(config.Releases, wanted)
	}
	return config
}

func textOf(config Config) string {
	var fields []string
	for _, wanted := range config.Releases {
		letters := ""
		for _, document := range wanted.Request.Release.Documents {
			letters += document.Object.GetName()
		}
		if wanted.Err != nil {
			letters = "!"
		}
		fields = append(fields, wanted.Request.Release.Name+":"+letters)
	}
	return strings.Join(fields, " ")
}

func TestOnlyASourceAtRestIsActedOn(t *testing.T) {
	installed := state.NewRecord("a")
	for _, name := range []string{"x", "y"} {
		installed.Inventory[object.NewRef(object.ConfigMap, "ns", name)] = record.Entry{}
	}
	for name, test := range map[string]struct {
		before, first, second string
		// fileChanges is when a watched file does, and writtenUntil when its writer closes it.
		fileChanges, writtenUntil time.Duration
		want                      string
	}{
		"no change":            {before: "a:xy", first: "a:xy", want: "a:xy after 0s"},
		"an error":             {before: "a:xy", first: "a:!", want: "a:! after 0s"},
		"an addition":          {before: "a:xy", first: "a:xyz", second: "a:xyz", want: "a:xyz after 1s"},
		"a drop":               {before: "a:xy", first: "a:x", second: "a:x", want: "a:x after 10s"},
		"a dropped release":    {before: "a:xy b:z", first: "a:xy", second: "a:xy", want: "a:xy after 10s"},
		"half of a download":   {before: "a:xy", first: "a:x", second: "a:xyz", want: "a:xy after 10s, unsettled"},
		"half at the start":    {first: "a:x", second: "a:xy", want: "a:! after 10s, unsettled"},
		"half the second time": {before: "a:xy b:z", first: "a:xyz b:z", second: "a:x", want: "a:xy b:z after 1s, unsettled"},
		"one of two":           {before: "a:xy", first: "a:xyz b:z", second: "a:xyz b:zw", want: "a:xyz b:! after 1s, unsettled"},
		"half of a file":       {before: "a:xy", first: "a:x", fileChanges: 9 * time.Second, want: "a:xy after 9s, again"},
		"half of the config":   {before: "a:xy b:z", first: "a:xy", fileChanges: 2 * time.Second, want: "a:xy b:z after 2s, again"},
		"a writer that stalls": {
			before: "a:xy", first: "a:x", fileChanges: 60500 * ms, writtenUntil: time.Hour, want: "a:xy after 1m0.5s, again",
		},
		"a writer that never closes": {
			before: "a:xy", first: "a:x", second: "a:x", writtenUntil: time.Hour, want: "a:x after 5m0s",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start, changed := time.Now(), make(chan struct{}, 1)
				if test.fileChanges > 0 {
					time.AfterFunc(test.fileChanges, func() { changed <- struct{}{} })
				}
				s := settler{
					accepted: loadedOf(configOf(test.before)), changed: changed, waiting: func(string) {}, stalled: func() {},
					read: func(context.Context) (Config, bool) { return configOf(test.second), true },
					records: func(context.Context) (map[string]*state.Record, error) {
						return map[string]*state.Record{"a": installed}, nil
					},
					beingWritten: func([]string) string {
						return map[bool]string{true: "file"}[time.Since(start) < test.writtenUntil]
					},
				}
				config, again, unsettled := s.settle(t.Context(), configOf(test.first))
				got := fmt.Sprint(textOf(config), " after ", time.Since(start),
					map[bool]string{true: ", again"}[again], map[bool]string{true: ", unsettled"}[unsettled])
				if got != test.want {
					t.Errorf("got %s, want %s", got, test.want)
				}
			})
		})
	}
}
