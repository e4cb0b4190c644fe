//go:build linux && upstream

package charts

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/e2e/kit"
)

// cluster is an API server of one test, with a release named after its chart.
type cluster struct {
	*apiserver.Env
	shell
	pair   pair
	writes func() []string
}

func begin(t *testing.T, p pair) *cluster {
	p.archive(t, p.old)
	c := &cluster{Env: apiserver.Alone(t), pair: p}
	recorded, writes := c.RecordWrites(c.Config)
	c.shell, c.writes, c.OnJob = shell{t: t, kubeconfig: c.Kubeconfig(recorded)}, writes, c.certgen
	c.RunControllers(c.Name)
	c.RunServers(c.Name)
	return c
}

// certgen does the work of ingress-nginx's two Jobs.
func (c *cluster) certgen(ctx context.Context, job *batchv1.Job) error {
	service := client.ObjectKey{Namespace: c.Name, Name: "ingress-nginx-controller-admission"}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.Name, Name: "ingress-nginx-admission"}}
	switch job.Name {
	case "ingress-nginx-admission-create":
		certificate, key, err := apiserver.SelfSigned(service)
		if err != nil {
			return err
		}
		secret.Data = map[string][]byte{"ca": certificate, "cert": certificate, "key": key}
		return client.IgnoreAlreadyExists(c.Client.Create(ctx, secret))
	case "ingress-nginx-admission-patch":
		if err := c.Client.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
			return err
		}
		return c.InjectCA(ctx, service, secret.Data["ca"])
	}
	return nil
}

func (c *cluster) installer(command, version string) (document kit.Document) {
	c.Helper()
	stdout := c.run(0, installer, command, "-o json --timeout 3m --name", c.pair.name, "-n", c.Name, c.pair.flags, "-f", c.pair.archive(c.t, version))
	c.Check(json.Unmarshal([]byte(stdout), &document))
	return document
}

func (c *cluster) helm(command, version string) {
	c.Helper()
	c.run(0, helm, command, c.pair.name, c.pair.archive(c.t, version), "-n", c.Name, c.pair.flags)
}

func (c *cluster) writesNothing(command, version string) kit.Document {
	c.Helper()
	before := len(c.writes())
	document := c.installer(command, version)
	if writes := c.writes()[before:]; len(writes) > 0 {
		c.Fatalf("%s of %s has written %v, for %v", command, version, writes, document.Releases[0].Changes)
	}
	return document
}

// apply must leave every webhook armed, and nothing for the next one to write.
func (c *cluster) apply(version, flags string) kit.Document {
	c.Helper()
	document := c.installer("apply "+flags, version)
	webhooks := document.Releases[0].Webhooks
	for _, hook := range webhooks {
		if hook.State != "armed" || (hook.Proof != "proven" && hook.Proof != "reachable") {
			c.Errorf("%s: webhook %+v", version, hook)
		}
	}
	if len(webhooks) == 0 {
		c.Errorf("%s has no webhooks", version)
	}
	c.writesNothing("apply", version)
	return document
}

// secrets returns the data of the release's Secrets.
func (c *cluster) secrets() map[string]string {
	var list corev1.SecretList
	c.Check(c.Client.List(c.Context(), &list))
	data := map[string]string{}
	for _, secret := range list.Items {
		if strings.HasPrefix(secret.Namespace, c.Name) && secret.Type != "helm.sh/release.v1" {
			data[secret.Namespace+"/"+secret.Name] = fmt.Sprintf("%x", secret.Data)
		}
	}
	return data
}

func (c *cluster) podTemplates() map[string]corev1.PodTemplateSpec {
	var list appsv1.DeploymentList
	c.Check(c.Client.List(c.Context(), &list))
	templates := map[string]corev1.PodTemplateSpec{}
	for _, deployment := range list.Items {
		templates[string(deployment.UID)] = deployment.Spec.Template
	}
	return templates
}

func TestPlansInstallsAndUpgrades(t *testing.T) {
	forEachPair(t, func(t *testing.T, p pair) {
		c := begin(t, p)
		for _, version := range []string{p.old, p.next} {
			steps := c.writesNothing("plan", version).Steps()
			if !slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, "workloads create Deployment/") }) {
				t.Errorf("%s: no Deployment in %v", version, steps)
			}
		}
		c.apply(p.old, "")
		secrets, templates := c.secrets(), c.podTemplates()
		if revision := c.apply(p.next, "").Releases[0].Revision; revision != 2 || cmp.Equal(templates, c.podTemplates()) {
			t.Errorf("the upgrade has made revision %d, or has left the pods as they were", revision)
		}
		if !cmp.Equal(secrets, c.secrets()) {
			t.Error("the upgrade has changed a Secret")
		}
		for _, finding := range c.writesNothing("plan", p.next).Releases[0].Findings {
			if finding.Code == "cold-start-deadlock" {
				t.Errorf("%+v", finding)
			}
		}
	})
}

func TestTakesOverFromHelmAndGivesBack(t *testing.T) {
	forEachPair(t, func(t *testing.T, p pair) {
		c := begin(t, p)
		c.helm("install", p.old)
		secrets, templates := c.secrets(), c.podTemplates()
		for _, change := range c.apply(p.old, "--adopt").Releases[0].Changes {
			if strings.HasSuffix(change.Stage, "-install") {
				t.Errorf("a hook has run again: %+v", change)
			}
		}
		if diff := cmp.Diff(templates, c.podTemplates()); diff != "" || !cmp.Equal(secrets, c.secrets()) {
			t.Errorf("the take-over has changed a Secret, or restarted pods:\n%s", diff)
		}
		c.run(1, helm, "uninstall", p.name, "-n", c.Name)
		c.apply(p.next, "")

		upgraded := c.podTemplates()
		c.goBack()
		if diff := cmp.Diff(upgraded, c.podTemplates()); diff != "" {
			t.Errorf("the way back has restarted pods:\n%s", diff)
		}
		if listed := c.run(0, helm, "list --deployed --short -n", c.Name); strings.TrimSpace(listed) != p.name {
			t.Errorf("Helm lists %q", listed)
		}
		c.run(2, installer, "history", p.name)
		// Helm must also be able to change what it has got back.
		c.helm("upgrade", p.old)
		if diff := cmp.Diff(templates, c.podTemplates()); diff != "" {
			t.Errorf("Helm's next upgrade has left other pods:\n%s", diff)
		}
	})
}
