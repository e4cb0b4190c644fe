package apply

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// job is closed once a Job's success is recorded.
type job chan struct{}

func (e *Executor) jobOf(ref object.Ref) job {
	known, _ := e.jobs.LoadOrStore(ref, make(job))
	return known.(job)
}

// watchJobs follows Jobs beside the stages, and records each success at once.
func (e *Executor) watchJobs(steps []plan.Step) {
	for _, step := range steps {
		e.background.start(func(ctx context.Context) error {
			if err := e.followJob(ctx, step); err != nil {
				return err
			}
			e.Recorder.Confirm(*step.Confirms)
			if err := e.Recorder.Save(ctx); err != nil {
				return err
			}
			close(e.jobOf(step.Object))
			return nil
		})
	}
}

// awaitJob waits for a Job that is being watched. If that fails, the watch ends the run and says why.
func (e *Executor) awaitJob(ctx context.Context, step plan.Step) error {
	select {
	case <-e.jobOf(step.Object):
	case <-ctx.Done():
	}
	return nil
}

// errJobFailed is the failure of a Job, or of a Pod that is a hook.
var errJobFailed = errors.New("it failed")

func (e *Executor) followJob(ctx context.Context, step plan.Step) error {
	// With restartPolicy OnFailure the pod is deleted as the Job fails, and its log with it.
	var lastCrash cluster.Explanation
	look := func(ctx context.Context) (string, error) {
		live, err := e.Client.Get(ctx, step.Resource, step.Object)
		if err != nil || live == nil {
			return "it does not exist", err
		}
		status := health.OfRun(live)
		if status.Failed {
			return "", fmt.Errorf("%w: %s", errJobFailed, status.Reason)
		}
		if status.Unproven != "" {
			e.Progress.Warn(check.Unproven(step.Object, status.Unproven))
		}
		policy := corev1.RestartPolicy(object.String(object.PodTemplate(live), "spec", "restartPolicy"))
		if !status.Ready() && policy == corev1.RestartPolicyOnFailure {
			lastCrash = fuller(lastCrash, e.Client.Explain(ctx, live))
		}
		return status.Reason, nil
	}
	err := e.await(ctx, step.Object.String(), cluster.Wait{Check: look, Scopes: []cluster.Scope{
		{Resource: step.Resource, Namespace: step.Object.Namespace, Name: step.Object.Name},
		{Resource: cluster.Pods, Namespace: step.Object.Namespace},
	}})
	if !errors.Is(err, errJobFailed) && !isTimeout(err) {
		return err
	}
	return explained(err, e.showLogs(fuller(lastCrash, e.explanationOf(ctx, step.Object)))...)
}

// fuller returns the later explanation, unless the earlier one says more.
func fuller(earlier, later cluster.Explanation) cluster.Explanation {
	if len(later.Lines)+len(later.Logs) < len(earlier.Lines)+len(earlier.Logs) {
		return earlier
	}
	return later
}
