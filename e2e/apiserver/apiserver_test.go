package apiserver

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

var app = map[string]string{"app": "server"}

func (e *Env) meta() metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: e.Name, Name: "server"} }

func (e *Env) createService() {
	spec := corev1.ServiceSpec{Selector: app, Ports: []corev1.ServicePort{{Port: 443}}}
	e.Check(e.Client.Create(e.Context(), &corev1.Service{ObjectMeta: e.meta(), Spec: spec}))
}

func (e *Env) guardConfigMaps(call registrationv1.WebhookClientConfig) {
	e.Check(e.Client.Create(e.Context(), &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: e.Name},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "config.harness.test", ClientConfig: call, TimeoutSeconds: new(int32(1)),
			AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
			NamespaceSelector: metav1.SetAsLabelSelector(map[string]string{corev1.LabelMetadataName: e.Name}),
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule: registrationv1.Rule{
					APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"configmaps"},
				},
			}},
		}},
	}))
}

func TestWebhookBehavesAsTold(t *testing.T) {
	for name, call := range map[string]func(*Webhook) registrationv1.WebhookClientConfig{
		"by URL": (*Webhook).ByURL, "by Service": (*Webhook).ByService,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := New(t)
			hook := e.Webhook(e.Name, "server")
			e.createService()
			e.guardConfigMaps(call(hook))
			answers := func(text string) {
				e.Eventually("the answer has "+text, func() bool {
					err := e.Client.Create(e.Context(), &corev1.ConfigMap{ObjectMeta: e.meta()}, client.DryRunAll)
					return strings.Contains(fmt.Sprint(err), text)
				})
			}
			hook.Deny("not today")
			answers("denied the request: not today")
			hook.Hang()
			answers("deadline exceeded")
			hook.Down()
			answers("EOF")
			hook.Allow()
			answers("<nil>")
			if seen := hook.Requests(); len(seen) < 2 || seen[0].Name != "server" {
				t.Errorf("the webhook saw %v", seen)
			}
		})
	}
}

func TestUserHasOnlyItsRightsAndItsWritesAreRecorded(t *testing.T) {
	t.Parallel()
	e := New(t)
	rule := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"create"}}
	config, err := clientcmd.BuildConfigFromFlags("", e.Kubeconfig(e.User("writer", rule)))
	e.Check(err)
	config, writes := e.RecordWrites(config)
	secrets := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets(e.Name)
	for _, dryRun := range [][]string{{metav1.DryRunAll}, nil} {
		_, err = secrets.Create(e.Context(), &corev1.Secret{ObjectMeta: e.meta()}, metav1.CreateOptions{DryRun: dryRun})
		e.Check(err)
	}
	if _, err := secrets.List(e.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("listing without the right: %v", err)
	}
	if want := []string{"POST /api/v1/namespaces/" + e.Name + "/secrets"}; !slices.Equal(writes(), want) {
		t.Errorf("writes %q, want %q", writes(), want)
	}
}

func TestControllers(t *testing.T) {
	t.Parallel()
	e := New(t)
	e.RunControllers(e.Name)
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: app},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "images.test/main:1"}}},
	}
	deployment := &appsv1.Deployment{ObjectMeta: e.meta()}
	deployment.Spec = appsv1.DeploymentSpec{Selector: metav1.SetAsLabelSelector(app), Template: template}
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	job := &batchv1.Job{ObjectMeta: e.meta(), Spec: batchv1.JobSpec{Template: template}}
	e.Check(e.Client.Create(e.Context(), deployment))
	e.Check(e.Client.Create(e.Context(), job))
	e.createService()
	get := func(o client.Object) error { return e.Client.Get(e.Context(), client.ObjectKeyFromObject(o), o) }
	slice := &discoveryv1.EndpointSlice{ObjectMeta: e.meta()}

	e.Eventually("it is rolled out", func() bool { return get(deployment) == nil && deployment.Status.ReadyReplicas == 1 })
	e.Eventually("the Job is complete", func() bool { return get(job) == nil && job.Status.CompletionTime != nil })
	e.Eventually("the Service has an endpoint", func() bool { return get(slice) == nil })
	e.Check(e.Client.Delete(e.Context(), deployment, client.PropagationPolicy(metav1.DeletePropagationForeground)))
	e.Eventually("the endpoint is gone", func() bool { return apierrors.IsNotFound(get(slice)) })

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: e.Name}}
	e.Check(e.Client.Delete(e.Context(), namespace))
	e.Eventually("the Namespace is gone", func() bool { return apierrors.IsNotFound(get(namespace)) })
	if err := get(job); !apierrors.IsNotFound(err) {
		t.Errorf("the Job outlived its Namespace: %v", err)
	}
}
