//go:build linux

package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"syscall"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func history(e *kit.Env) string {
	return fmt.Sprint(e.Installer("history", e.Name, "-o", "json").Exits(0).JSON().Revisions)
}

func TestHistoryAndRollback(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	e.Installer("rollback", e.Name).Exits(2, "no earlier revision")
	e.Patch(settings, "data: {greeting: edited}")
	version2(sample).Setting("colour", "teal").With(configMap("added", "")).Apply()

	e.Installer("rollback", e.Name).Exits(0, "rolled back", "revision 3")
	kit.Equal(e, "settings", e.Field(settings, "data"), "map[colour:blue greeting:edited]")
	e.Absent("ConfigMap/sample/added")
	settled(e, sample)
	e.StoresNothing(func() { e.Installer("rollback", e.Name).Exits(0, "nothing to do") })
	kit.Equal(e, "history", history(e), "[{1 0 succeeded false} {2 0 succeeded false} {3 1 succeeded true}]")

	e.Installer("rollback", e.Name, "9").Exits(2, "no revision 9")
	e.Installer("rollback", e.Name, "2").Exits(0)
	kit.Equal(e, "colour", e.Field(settings, "data", "colour"), "teal")

	for i := range 5 {
		version2(sample).Setting("colour", fmt.Sprint("wrong", i)).Run("apply", unchecked...).Exits(1)
	}
	kit.Equal(e, "history", history(e), "[{4 2 succeeded true} {6 0 failed false} {7 0 failed false} {8 0 failed false} {9 0 failed false}]")
	kit.Equal(e, "the record and five revisions", countState(e), 6)
	e.Installer("history", e.Name).Exits(0, "current", "rollback to 2", "failed")

	// This rollback pushes its own source out of the history, and must still be repeatable.
	for range 2 {
		e.Installer("rollback", e.Name, "6", "--skip-check", "invalid-object").Exits(1, "wrong1")
	}
}

func TestRollbackOnFailure(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	broken := sample.Container("image: 'images.test/none:1', imagePullPolicy: Never").Setting("colour", "red").With(configMap("added", ""))
	stop := keepsServing(e)
	broken.Run("apply", "--rollback-on-failure", "--timeout", "12s").Exits(1, "ErrImageNeverPull", "rolled back")
	stop()
	e.Absent("ConfigMap/sample/added")
	kit.Equal(e, "history", history(e), "[{1 0 succeeded false} {2 0 failed false} {3 1 succeeded true}]")
	settled(e, sample)
}

func TestNewerFormatIsRefused(t *testing.T) {
	e, sample := begin(t)
	state := []string{"--state-namespace", e.Name + "-state"}
	release := sample.First(1)
	release.Run("apply", state...).Exits(0)
	e.Patch("Secret/sample-state/staged-installer.sample", "data: {record.json: "+base64.StdEncoding.EncodeToString([]byte(`{"format": 99, "name": 1}`))+"}")
	e.StoresNothing(func() { release.Run("apply", state...).Exits(2, "newer format, 99", "use a newer installer") })
}

func TestSecondRunWaitsForTheLock(t *testing.T) {
	e, sample := begin(t)
	goOn := make(chan struct{})
	first := sample.Run("apply", e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if e.Is(http.MethodPatch, "/deployments/webhook")(r) {
			select {
			case <-goOn:
			case <-t.Context().Done():
			}
		}
		next.ServeHTTP(w, r)
	})...).Prints("Service/sample/webhook")
	holder := e.Field(lease, "spec", "holderIdentity")
	sample.Run("apply").StopAt("held by").Exits(1, "another run holds the lock: "+holder)
	second := sample.Run("apply").Prints("held by")
	close(goOn)
	first.Exits(0)
	second.Exits(0, "nothing to do")
}

func TestLockOfAKilledRunExpires(t *testing.T) {
	e, sample := begin(t)
	e.KillAfter(e.Is(http.MethodPatch, "/deployments/webhook"), func(flags ...string) *kit.Run { return sample.Run("apply", flags...) })
	// The next run takes over one retry, of at most 2.2 s, after it has seen the Lease unchanged for this long.
	kit.Equal(e, "lease duration", e.Field(lease, "spec", "leaseDurationSeconds"), "14")
	sample.Apply("held by " + e.Field(lease, "spec", "holderIdentity"))
	settled(e, sample)
}

func TestRunThatLosesTheLockStopsWriting(t *testing.T) {
	e, sample := begin(t)
	slow := sample.Switch("LISTEN_AFTER", "5s")
	paused := slow.Run("apply").Prints("Deployment/sample/webhook")
	paused.Signal(syscall.SIGSTOP)
	e.Patch(lease, "spec: {holderIdentity: someone-else}")
	e.Eventually("the pod is Ready", func() bool { return e.Field(deployment, "status", "readyReplicas") == "1" })

	for _, write := range e.Writes(func() {
		paused.Signal(syscall.SIGCONT)
		paused.Exits(1, "lost the release's lock")
	}) {
		kit.Equal(e, write.RequestURI, write.Status.Code, http.StatusConflict)
	}
	kit.Equal(e, "dormant webhooks", len(e.Gates("sample")), 3)
}
