//go:build linux && upstream && operators

package upstream

import (
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// leaveAsOperator turns an install into what the Tekton operator leaves once it is stopped: owners on every object,
// a flag of its own, the resolvers in the main namespace, and a dead webhook that guards its resources.
func leaveAsOperator(e *kit.Env, manifest string) {
	e.Create(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: tektoninstallersets.operator.tekton.dev},
		spec: {group: operator.tekton.dev, scope: Cluster, names: {kind: TektonInstallerSet, plural: tektoninstallersets},
		versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	awaitCRDs(e)
	e.Create(`{apiVersion: operator.tekton.dev/v1alpha1, kind: TektonInstallerSet, metadata: {name: main, finalizers: [operator.tekton.dev/uninstall]}}`)
	owner := fmt.Sprintf("\nmetadata:\n  ownerReferences: [{apiVersion: operator.tekton.dev/v1alpha1, kind: TektonInstallerSet, name: main, uid: %s}]\n",
		e.Get("TektonInstallerSet/main").GetUID())
	text := strings.NewReplacer("\nmetadata:\n", owner, "namespace: tekton-pipelines-resolvers", "namespace: tekton-pipelines",
		`allowed-namespaces: ""`, `allowed-namespaces: "shared"`, `"-entrypoint-image",`, `"-threads-per-controller", "8", "-entrypoint-image",`).Replace(read(e, manifest))
	// Both namespaces have a config-logging and a config-observability.
	created := e.Kubectl("create", "--field-manager=manifestival", "-f", e.File("installed.yaml", text)).Exits(1, "AlreadyExists")
	kit.Equal(e, "refused objects", strings.Count(created.Output(), "Error from server"), 2)
	e.Eventually("the webhook answers", func() bool { return strings.Contains(fmt.Sprint(e.Try(badTask, "All")), "denied") })
	e.Create(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: validation.webhook.operator.tekton.dev},
		webhooks: [{name: validation.webhook.operator.tekton.dev, admissionReviewVersions: [v1], sideEffects: None,
		clientConfig: {service: {namespace: default, name: stopped}},
		rules: [{apiGroups: [operator.tekton.dev], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]}]}`)
}

func TestOperatorTektonIsHandedOver(t *testing.T) {
	manifest := tektonManifest(t, "v1.15.0")
	e := begin(t)
	loadTekton(e, manifest)
	leaveAsOperator(e, manifest)
	e.Create(task("name: mine"))
	const controller = "Deployment/tekton-pipelines/tekton-pipelines-controller"
	running := func() string { return e.Field(controller, "spec", "template") + e.Field(webhook, "spec", "template") }
	before := running()

	installer(e, "apply", manifest).Exits(2, "owned-elsewhere", "add --adopt")
	refusal := installer(e, "apply", manifest, "--adopt", "-o", "json").Exits(2, "-threads-per-controller", "allowed-namespaces").JSON().Releases[0].Findings[0]
	_, advice, _ := strings.Cut(refusal.Fix, "\n")
	config := e.Config("- name: pipelines\n  sources: [{ref: " + manifest + "}]\n  " + strings.ReplaceAll(advice, "\n", "\n  "))
	var commands string
	for _, finding := range config.Run("apply", "--adopt", "-o", "json").Exits(0).JSON().Releases[0].Findings {
		if finding.Code == "left-behind" {
			_, commands, _ = strings.Cut(finding.Fix, "\n")
		}
	}
	e.Contains(commands, "Deployment.apps tekton-pipelines-remote-resolvers")
	cleanUp := e.Command("bash", "-e", "-c", commands)
	cleanUp.Env = append(cleanUp.Env, "PATH="+kit.Path(e.Cluster))
	e.Launch(cleanUp).Exits(0)

	e.Absent("TektonInstallerSet/main", "Deployment/tekton-pipelines/tekton-pipelines-remote-resolvers")
	kit.Equal(e, "the pod templates", running(), before)
	kit.Equal(e, "the restriction", e.Field("ConfigMap/tekton-pipelines-resolvers/cluster-resolver-config", "data", "allowed-namespaces"), "shared")
	e.Get("Task/default/mine")
	usable(e)
	config.Run("apply", "--adopt").Exits(0, "nothing to do")
}
