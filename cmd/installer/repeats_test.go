package main_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestRepeatedItemsAreAppliedWithAWarning(t *testing.T) {
	r := withConfigMaps(t, "repeats", "a")
	r.Write("list.yaml", r.Expand(`
apiVersion: v1
kind: List
metadata: {name: all}
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: app, namespace: NAME}
  spec:
    selector: {matchLabels: {app: app}}
    template:
      metadata: {labels: {app: app}}
      spec:
        containers:
        - name: app
          image: images.test/app:1
          env: [{name: MODE, value: one}, {name: MODE, value: two}]
          ports: [{containerPort: 80}, {containerPort: 80}]
`))
	const input = " --name NAME -f a.yaml -f list.yaml"
	r.WantEqual("doctor's warnings", strings.Count(r.Exits(3, "doctor --offline"+input), "duplicate-entry"), 2)
	r.wantPass("apply"+input, "duplicate-entry duplicate-entry", "a")
	var app appsv1.Deployment
	r.Check(r.Client.Get(r.Context(), client.ObjectKey{Namespace: r.ID, Name: "app"}, &app))
	r.WantEqual("the variables", app.Spec.Template.Spec.Containers[0].Env, []corev1.EnvVar{{Name: "MODE", Value: "two"}})
	r.WritesNothing("apply" + input)
}
