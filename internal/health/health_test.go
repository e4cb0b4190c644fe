package health_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
)

func parse(t *testing.T, text string) *object.Object {
	t.Helper()
	o := &object.Object{}
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &o.Object); err != nil {
		t.Fatal(err)
	}
	return o
}

func as[T any](t *testing.T, text string) T {
	t.Helper()
	typed, err := object.As[T](parse(t, text).Object)
	if err != nil {
		t.Fatal(err)
	}
	return typed
}

const (
	job        = "apiVersion: batch/v1, kind: Job, "
	crd        = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "
	apiService = "apiVersion: apiregistration.k8s.io/v1, kind: APIService, "
	deployment = "apiVersion: apps/v1, kind: Deployment, "
	widget     = "apiVersion: sample.test/v1, kind: Widget, "

	replication = "apiVersion: v1, kind: ReplicationController, "
	unseen      = "its controller has not seen the change yet"
)

func TestOf(t *testing.T) {
	for text, want := range map[string]health.Status{
		job + `status: {active: 1, failed: 2}`:                                                        {Reason: "not complete: 1 running, 2 failed"},
		job + `status: {conditions: [{type: Complete, status: "True"}]}`:                              {},
		job + `spec: {suspend: true}`:                                                                 {Unproven: "it is suspended, and has not run to its end"},
		job + `status: {conditions: [{type: Failed, status: "True", reason: Limit, message: twice}]}`: {Reason: "Limit: twice", Failed: true},
		job + `status: {conditions: [{type: Failed, status: "False"}]}`:                               {Reason: "not complete: 0 running, 0 failed"},

		crd + `status: {conditions: [{type: NamesAccepted, status: "False"}, {type: Established, status: "True"}]}`: {},
		crd + `status: {conditions: [{type: NamesAccepted, status: "False", message: taken}]}`:                      {Reason: "not NamesAccepted: taken"},
		crd + `status: {conditions: [{type: NamesAccepted, status: "True"}]}`:                                       {Reason: "not Established"},

		apiService + `status: {conditions: [{type: Available, status: "False", message: no route}]}`: {Reason: "not Available: no route"},
		apiService + `status: {conditions: [{type: Available, status: "True"}]}`:                     {},

		deployment + `spec: {replicas: 2}, status: {replicas: 1}`:                           {Reason: "Replicas: 1/2"},
		widget + `status: {conditions: [{type: Ready, status: "False", message: warming}]}`: {Reason: "warming"},
		widget + `spec: {}`: {},

		replication + `spec: {replicas: 2}, status: {availableReplicas: 1}`:       {Reason: "Ready: 1/2"},
		replication + `metadata: {generation: 1}, status: {availableReplicas: 1}`: {Reason: unseen},
		replication + `status: {availableReplicas: 1}`:                            {},
	} {
		if got := health.Of(parse(t, text)); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
	if health.Of(nil).Ready() {
		t.Error("an object that does not exist is ready")
	}
}

func TestConditionsCountOnlyForTheGenerationThatTheyHaveSeen(t *testing.T) {
	for conditions, want := range map[string]string{
		`{type: Ready, status: "True", observedGeneration: 1}`:                                                           unseen,
		`{type: Ready, status: "True", observedGeneration: 2}`:                                                           "",
		`{type: Ready, status: "True"}`:                                                                                  "",
		`{type: Stalled, status: "True", observedGeneration: 1}`:                                                         unseen,
		`{type: Accepted, status: "True", observedGeneration: 1}`:                                                        unseen,
		`{type: Ready, status: "True", observedGeneration: 1}, {type: Synced, status: "True", observedGeneration: 2}`:    unseen,
		`{type: Ready, status: "True", observedGeneration: 2}, {type: Issued, status: "True", observedGeneration: 1}`:    "",
		`{type: Stalled, status: "False", observedGeneration: 1}, {type: Synced, status: "True", observedGeneration: 2}`: "",
	} {
		got := health.Of(parse(t, widget+`metadata: {generation: 2}, status: {conditions: [`+conditions+`]}`))
		if got != (health.Status{Reason: want}) {
			t.Errorf("%s: got %+v", conditions, got)
		}
	}
}

func TestBrokenPodThatASettingHoldsAtTheOldRevision(t *testing.T) {
	const old, held = `metadata: {name: a, labels: {controller-revision-hash: old}}, `, "; the workload leaves it at the old revision, because "
	for _, test := range []struct {
		strategy, pod string
		want          health.Status
	}{
		{"type: OnDelete", old + `status: {phase: Running}`, health.Status{Reason: "pod a: running, not Ready" + held + "its strategy is OnDelete"}},
		{"rollingUpdate: {partition: 1}", old + noImage, health.Status{Reason: "pod a: ErrImageNeverPull" + held + "its partition is 1", Failed: true}},
		{"", old + noImage, health.Status{Reason: "pod a: ErrImageNeverPull"}},
	} {
		set := parse(t, `apiVersion: apps/v1, kind: StatefulSet, spec: {updateStrategy: {`+test.strategy+`}}, status: {updateRevision: new}`)
		if got := health.OfWorkload(set, []corev1.Pod{as[corev1.Pod](t, test.pod)}); got != test.want {
			t.Errorf("%s: got %+v", test.strategy, got)
		}
	}
}

const noImage = `status: {containerStatuses: [{state: {waiting: {reason: ErrImageNeverPull}}}]}`

func TestRolloutsThatOnlyAPersonCanFinish(t *testing.T) {
	const (
		set      = "apiVersion: apps/v1, kind: StatefulSet, "
		daemons  = "apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {type: OnDelete}}, "
		onDelete = set + "spec: {replicas: 2, updateStrategy: {type: OnDelete}}, "
		split    = set + "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, "
		paused   = deployment + "spec: {paused: true}, "
	)
	for text, want := range map[string]health.Status{
		onDelete + `metadata: {generation: 2}, status: {observedGeneration: 1, readyReplicas: 2}`: {Reason: "its controller has not seen the change yet"},
		onDelete + `status: {readyReplicas: 1, updatedReplicas: 2}`:                               {Reason: "Ready: 1/2"},
		onDelete + `status: {readyReplicas: 2, updatedReplicas: 2}`:                               {},
		onDelete + `status: {readyReplicas: 2, updatedReplicas: 1}`:                               {Manual: "its strategy is OnDelete, so the old revision still runs in 1 of 2 pods"},
		split + `status: {readyReplicas: 3}`:                                                      {Reason: "Updated: 0/1"},
		split + `status: {readyReplicas: 3, updatedReplicas: 1}`:                                  {Manual: "its partition is 2, so the old revision still runs in 2 of 3 pods"},
		daemons + `status: {desiredNumberScheduled: 1, numberAvailable: 1}`:                       {Manual: "its strategy is OnDelete, so the old revision still runs in 1 of 1 pods"},
		paused + `status: {availableReplicas: 1}`:                                                 {Manual: "it is paused, so the old revision still runs in 1 of 1 pods"},
		paused + `status: {availableReplicas: 1, updatedReplicas: 1}`:                             {},
		paused + `status: {}`: {Manual: "it is paused, and has no ready pod"},
	} {
		live := parse(t, text)
		if got := health.Of(live); got != want || (got.Manual != "" && health.RollingOut(live)) {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestWhatWaitingCannotCure(t *testing.T) {
	for text, want := range map[string]bool{
		`apiVersion: v1, kind: Pod, status: {phase: Failed}`:                                                                 true,
		`apiVersion: v1, kind: Pod, status: {phase: Succeeded}`:                                                              false,
		widget + `status: {conditions: [{type: Stalled, status: "True"}]}`:                                                   true,
		widget + `metadata: {generation: 2}, status: {observedGeneration: 1, conditions: [{type: Stalled, status: "True"}]}`: false,
		deployment + `status: {conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}`:        false,
	} {
		if got := health.Of(parse(t, text)); got.Failed != want {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestOnlyABrokenPodOfAnOldRevisionBlocksARollout(t *testing.T) {
	const old = `metadata: {labels: {controller-revision-hash: old, apps.kubernetes.io/pod-index: "0"}}`
	for _, test := range []struct {
		strategy, pod string
		want          bool
	}{
		{"", old, true},
		{"", old + `, status: {conditions: [{type: Ready, status: "True"}]}`, false},
		{"", `metadata: {labels: {controller-revision-hash: new}}`, false},
		{"type: OnDelete", old, false},
		{"type: OnDelete", old + ", " + noImage, true},
		{"type: OnDelete", old + `, status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}`, true},
		{"type: OnDelete", `metadata: {labels: {controller-revision-hash: new}}, ` + noImage, false},
		{"rollingUpdate: {partition: 1}", old, false},
	} {
		set := parse(t, `apiVersion: apps/v1, kind: StatefulSet, spec: {updateStrategy: {`+test.strategy+`}}, status: {updateRevision: new}`)
		if got := health.BlocksRollout(set, new(as[corev1.Pod](t, test.pod))); got != test.want {
			t.Errorf("%v: got %t", test, got)
		}
	}
}

func TestBrokenPodOfADaemonSetBlocksOnlyUnderOnDelete(t *testing.T) {
	for _, test := range []struct {
		strategy, generation string
		want                 bool
	}{{"OnDelete", "1", true}, {"OnDelete", "2", false}, {"RollingUpdate", "1", false}} {
		set := parse(t, `apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {type: `+test.strategy+`}},
			metadata: {annotations: {deprecated.daemonset.template.generation: "2"}}`)
		pod := as[corev1.Pod](t, `metadata: {labels: {pod-template-generation: "`+test.generation+`"}}, `+noImage)
		if got := health.BlocksRollout(set, &pod); got != test.want {
			t.Errorf("%v: got %t", test, got)
		}
	}
}

func TestContainerWithoutAProbeMustRunForAMoment(t *testing.T) {
	now := time.Date(2020, 1, 1, 0, 0, 10, 0, time.UTC)
	for _, test := range []struct {
		probe, state string
		want         bool
	}{
		{"", `running: {startedAt: "2020-01-01T00:00:08Z"}`, true},
		{"", `running: {startedAt: "2020-01-01T00:00:05Z"}`, false},
		{"", `terminated: {exitCode: 7}`, true},
		{"startupProbe: {}", `running: {startedAt: "2020-01-01T00:00:05Z"}`, true},
		{"readinessProbe: {}", `running: {startedAt: "2020-01-01T00:00:10Z"}`, false},
	} {
		pod := as[corev1.Pod](t, `spec: {containers: [{name: a, `+test.probe+`}]}, status: {containerStatuses: [{name: a, state: {`+test.state+`}}],
			conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:09Z"}]}`)
		if got := health.JustStarted(&pod, now); got != test.want {
			t.Errorf("%v: got %t", test, got)
		}
	}
}

func TestRollingOut(t *testing.T) {
	for text, want := range map[string]bool{
		deployment + `metadata: {generation: 2}, status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1}`: false,
		deployment + `metadata: {generation: 2}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1}`: true,
		`apiVersion: apps/v1, kind: StatefulSet, status: {replicas: 2, updatedReplicas: 1, currentRevision: a}`:    true,
		`apiVersion: apps/v1, kind: DaemonSet, status: {desiredNumberScheduled: 2, updatedNumberScheduled: 1}`:     true,
		`apiVersion: apps/v1, kind: DaemonSet, status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2}`:     false,
	} {
		if got := health.RollingOut(parse(t, text)); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestPods(t *testing.T) {
	const crashLoop = `containerStatuses: [{restartCount: 1, state: {waiting: {reason: CrashLoopBackOff}}}]`
	for _, test := range []struct {
		pod, state          string
		backingOff, crashed bool
	}{
		{`status: {` + crashLoop + `}`, "CrashLoopBackOff", true, true},
		{`metadata: {deletionTimestamp: "2020-01-01T00:00:00Z"}, status: {` + crashLoop + `}`, "terminating", false, false},
		{`status: {initContainerStatuses: [{state: {terminated: {exitCode: 3}}}]}`, "crashed with exit code 3", true, false},
		{`status: {phase: Failed, containerStatuses: [{state: {terminated: {exitCode: 1}}}]}`, "crashed with exit code 1", false, true},
		{`status: {containerStatuses: [{state: {waiting: {reason: ErrImagePull, message: gone}}}]}`, "ErrImagePull: gone", true, false},
		{`status: {conditions: [{type: PodScheduled, status: "False", message: full}]}`, "not scheduled: full", false, false},
		{`status: {phase: Running}`, "running, not Ready", false, false},
	} {
		pod := as[corev1.Pod](t, test.pod)
		if health.PodState(&pod) != test.state || health.BackingOff(&pod) != test.backingOff || health.PodCrashed(&pod) != test.crashed {
			t.Errorf("%s: got %q, %t, %t", test.pod, health.PodState(&pod), health.BackingOff(&pod), health.PodCrashed(&pod))
		}
	}
}

func TestServiceIsReadyOnceOnlyNewPodsCanAnswer(t *testing.T) {
	now := time.Date(2020, 1, 1, 0, 1, 0, 0, time.UTC)
	const running = `status: {conditions: [{type: Ready, status: "True"}], containerStatuses: [{state: {running: {}}}]}`
	const lingers = "old pod old may still answer until it is gone"
	for name, test := range map[string]struct{ oldPod, endpoint, want string }{
		"no old pod":                 {"", "new", ""},
		"old pod is stopping":        {`labels: {app: a}, deletionTimestamp: "2020-01-01T00:01:05Z"`, "new", lingers},
		"behind the former selector": {`labels: {app: former}, deletionTimestamp: "2020-01-01T00:01:05Z"`, "new", lingers},
		"behind another Service":     {`labels: {app: other}, deletionTimestamp: "2020-01-01T00:01:05Z"`, "new", ""},
		"its node is dead":           {`labels: {app: a}, deletionTimestamp: "2020-01-01T00:00:00Z"`, "new", ""},
		"its workload is retired":    {`labels: {app: a}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: retired, controller: true}]`, "new", lingers},
		"the slice lags":             {"", "old", "old pod old is still an endpoint"},
		"no endpoint":                {"", "", "no endpoints: no Ready pod matches the Service's selector and ports"},
	} {
		service := health.Service{
			Selectors: []labels.Set{{"app": "a"}, {"app": "former"}}, Time: now,
			Retired: []object.Ref{object.NewRef(object.StatefulSet, "", "retired")},
			Pods:    []corev1.Pod{as[corev1.Pod](t, `metadata: {name: new, labels: {app: a}}, `+running)},
		}
		if test.oldPod != "" {
			service.Pods = append(service.Pods, as[corev1.Pod](t, `metadata: {name: old, `+test.oldPod+`}, `+running))
		}
		if test.endpoint != "" {
			service.Endpoints = health.Endpoints{as[discoveryv1.EndpointSlice](t,
				`ports: [{}], endpoints: [{conditions: {ready: true}, targetRef: {kind: Pod, name: `+test.endpoint+`}}]`)}
		}
		if got := service.Status().Reason; got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestNativeSidecarCountsAsAContainer(t *testing.T) {
	now := time.Now()
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(now)}}
	for policy, counts := range map[*corev1.ContainerRestartPolicy]bool{nil: false, new(corev1.ContainerRestartPolicyAlways): true} {
		pod := &corev1.Pod{
			Spec:   corev1.PodSpec{InitContainers: []corev1.Container{{Name: "side", RestartPolicy: policy}}},
			Status: corev1.PodStatus{InitContainerStatuses: []corev1.ContainerStatus{{Name: "side", State: running, RestartCount: 1}}},
		}
		if runs, started, crashed := health.PodRuns(pod), health.JustStarted(pod, now), health.PodCrashed(pod); runs != counts || started != counts || crashed != counts {
			t.Errorf("as a sidecar: %t; runs: %t, just started: %t, crashed: %t", counts, runs, started, crashed)
		}
	}
}
