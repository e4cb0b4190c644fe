package render

import (
	"testing"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/source"
)

func TestACatalogueDenialNamesItsWebhookAndNoNamespace(t *testing.T) {
	mirror := folder(t, map[string]string{"infra.tekton.dev/tekton-releases/pipeline/previous/v1.15.0/release.yaml": `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tasks.tekton.dev}
spec: {group: tekton.dev, names: {kind: Task, plural: tasks}, scope: Namespaced, versions: [{name: v1, served: true}]}`})
	release := config.Release{Namespace: "ns", Sources: []config.Source{{Ref: "tekton-pipelines@v1.15.0"}}}
	loaded, err := loadWith(t, &source.Loader{Mirror: mirror}, release)
	must(t, err)
	if len(loaded.Checks) != 1 {
		t.Fatalf("got %d checks, want 1", len(loaded.Checks))
	}
	if check := loaded.Checks[0]; check.Webhook != "validation.webhook.pipeline.tekton.dev" || check.Object.GetNamespace() != "" {
		t.Errorf("the check is for webhook %q in namespace %q", check.Webhook, check.Object.GetNamespace())
	}
}
