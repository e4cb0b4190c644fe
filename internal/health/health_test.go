package health_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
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
)

func TestOf(t *testing.T) {
	for text, want := range map[string]health.Status{
		job + `status: {active: 1, failed: 2}`:                                                        {Reason: "not complete: 1 running, 2 failed"},
		job + `status: {conditions: [{type: Complete, status: "True"}]}`:                              {},
		job + `spec: {suspend: true}`:                                                                 {},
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
	} {
		if got := health.Of(parse(t, text)); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
	if health.Of(nil).Ready() {
		t.Error("an object that does not exist is ready")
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
		"its workload is retired":    {`labels: {app: a}, ownerReferences: [{kind: StatefulSet, name: retired, controller: true}]`, "new", lingers},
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
