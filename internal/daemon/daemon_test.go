package daemon

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
)

func TestWhichRevisionIsEnforced(t *testing.T) {
	broken := errors.New("the config is broken")
	for name, test := range map[string]struct {
		latest   record.Status
		obstacle error
		want     int
	}{
		"a failed upgrade is taken back":      {record.Failed, broken, 1},
		"an interrupted upgrade is finished":  {record.Running, broken, 2},
		"a held-back upgrade is left to wait": {record.Running, rollout.ErrHeldBack, 0},
	} {
		rec := &state.Record{Record: record.Record{Current: 1, Revisions: []record.Revision{{Number: 1}, {Number: 2, Outcome: record.Outcome{Status: test.latest}}}}}
		got := 0
		if revision := toEnforce(rec, test.obstacle); revision != nil {
			got = revision.Number
		}
		if got != test.want {
			t.Errorf("%s: got revision %d, want %d", name, got, test.want)
		}
	}
}

func TestOwnDeletionDoesNotEndABackOff(t *testing.T) {
	own, theirs := object.NewRef(object.ConfigMap, "ns", "own"), object.NewRef(object.ConfigMap, "ns", "theirs")
	w := &worker{deleted: map[object.Ref]bool{own: true}}
	w.forgetOwnDeletions(&rollout.Result{Changes: []apply.Change{{Action: plan.PutBack, Object: own.String()}}})
	before := w.othersDeleted()
	if w.deleted[theirs] = true; before || !w.othersDeleted() {
		t.Error("deletions were told apart wrongly")
	}
}

func TestFolderWithTwoNamesIsWatchedOnce(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	files, err := newFileWatcher()
	if err := errors.Join(err, os.Symlink(dir, link)); err != nil {
		t.Fatal(err)
	}
	defer files.close()
	paths := []string{filepath.Join(dir, "a"), filepath.Join(link, "b")}
	if first, second := files.watch(paths), files.watch(paths); !first || second {
		t.Errorf("grew: %t, then %t", first, second)
	}
}
