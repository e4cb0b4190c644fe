package apply_test

import (
	"slices"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
)

const template = `selector: {matchLabels: {app: server}},
	template: {metadata: {labels: {app: server}}, spec: {containers: [{name: a, image: a}]}}`

func (e *env) unreadyWorkload() *object.Object {
	return e.Create(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: NAME, name: server}, spec: {` + template + `}}`)
}

func (e *env) crashingPod(name string) *object.Object {
	return e.Create(`{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: a}]},
		metadata: {namespace: NAME, name: ` + name + `, labels: {app: server},
			ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: server, uid: a, controller: true}]},
		status: {containerStatuses: [{name: a, state: {waiting: {reason: CrashLoopBackOff}}}]}}`)
}

func (e *env) awaitWorkload(workload *object.Object) {
	notePods := plan.Step{Action: plan.NotePods, Object: object.NewRef(object.Namespace, "", e.Name)}
	e.stage(plan.Workloads, notePods, react(plan.BackingOff), e.wait(plan.IsReady, workload))
}

func TestWaitOnlyReads(t *testing.T) {
	e := begin(t)
	e.awaitWorkload(e.unreadyWorkload())
	e.crashingPod("old")
	e.wantError(e.runUntil("CrashLoopBackOff"), "timed out", "pod old: CrashLoopBackOff")
	e.wantWrites()
}

func TestContingenciesRestartOldPodsAndWakeTheirController(t *testing.T) {
	e := begin(t)
	workload := e.unreadyWorkload()
	e.when(plan.BackingOff, e.step(plan.Restart, workload))
	retry := e.step(plan.Patch, workload)
	retry.Patch, retry.Revert = []byte(`{"metadata": {"annotations": {"a": "b"}}}`), []byte(`{"metadata": {"annotations": null}}`)
	e.when(plan.MakesNoPods, retry)
	e.awaitWorkload(workload)
	old := e.crashingPod("old")
	result, timeOut := e.start()
	e.Eventually("the old pod is restarted", func() bool { return e.Live(old) == nil })
	e.Eventually("the controller is woken", func() bool { return slices.Contains(e.writes(), "PATCH server") })

	// This pod has started on the present config, so a restart cannot help it.
	young := e.crashingPod("young")
	e.Eventually("the wait has seen the new pod", func() bool { return e.said("pod young") })
	timeOut()
	e.wantError(result(), "timed out")
	if e.Live(young) == nil || len(e.Live(workload).GetAnnotations()) > 0 {
		t.Errorf("writes: %v, annotations: %v", e.writes(), e.Live(workload).GetAnnotations())
	}
}

func (e *env) watchedJob(status string) *object.Object {
	job := e.Create(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: NAME, name: job},
		spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}` + status + `}`)
	watch := e.step(plan.Watch, job)
	watch.Confirms = &record.Entry{Ref: watch.Object, Digest: "ran"}
	e.record.Inventory[watch.Object] = record.Entry{Ref: watch.Object, Pending: true}
	e.stage(plan.Config, watch)
	return job
}

func TestFailedJobEndsAWaitForSomethingElse(t *testing.T) {
	e := begin(t)
	e.watchedJob(`, status: {startTime: "2020-01-01T00:00:00Z", conditions: [
		{type: FailureTarget, status: "True"}, {type: Failed, status: "True", reason: BackoffLimitExceeded}]}`)
	e.stage(plan.Endpoints, e.wait(plan.IsReady, e.unreadyWorkload()))
	if err, want := e.run(), "waiting for Job/"+e.Name+"/job: it failed: BackoffLimitExceeded"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestJobsSuccessIsStoredBeforeTheNextWave(t *testing.T) {
	e := begin(t)
	job := e.watchedJob("")
	patch := e.step(plan.Patch, job)
	patch.Patch = []byte(`{"spec": {"ttlSecondsAfterFinished": 0}}`)
	e.stage(plan.Ready, e.wait(plan.IsComplete, job), patch)
	e.RunControllers(e.Name)
	e.Check(e.run())
	want := []string{"POST /api/v1/namespaces/" + e.Name + "/secrets", "PATCH /apis/batch/v1/namespaces/" + e.Name + "/jobs/job"}
	if !slices.Equal(e.allWrites(), want) || e.record.Inventory[patch.Object].Pending {
		t.Errorf("writes: %v, inventory: %v", e.allWrites(), e.record.Inventory)
	}
}

func TestTimeoutNamesTheJobThatWasAwaited(t *testing.T) {
	e := begin(t)
	e.stage(plan.Ready, e.wait(plan.IsComplete, e.watchedJob("")))
	want := "waiting for Job/" + e.Name + "/job: timed out: not complete: 0 running, 0 failed"
	if err := e.runUntil("not complete"); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestFailedPodEndsTheWaitAtOnce(t *testing.T) {
	e := begin(t)
	wait := e.wait(plan.IsReady, e.Create(`{apiVersion: v1, kind: Pod, metadata: {namespace: NAME, name: once},
		spec: {restartPolicy: Never, containers: [{name: a, image: a}]},
		status: {phase: Failed, containerStatuses: [{name: a, state: {terminated: {exitCode: 3}}}]}}`))
	wait.Wait.Written = true
	e.stage(plan.Ready, wait)
	e.wantError(e.run(), "Pod/NAME/once has failed: crashed with exit code 3")
}
