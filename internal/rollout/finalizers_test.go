package rollout_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestControllerStaysWhileItsObjectCannotBeDeleted(t *testing.T) {
	e := begin(t)
	held := `{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [NAME.test/cleanup]}}`
	e.apply(deployment("", ""), held, configMap("stays", ""))
	for document := range strings.SplitSeq(rule("DELETE", "configmaps", "false"), "\n---\n") {
		e.Create(document)
	}
	e.Eventually("deletes are refused", func() bool { return e.Client.Delete(t.Context(), e.find(held), client.DryRunAll) != nil })
	if result := e.try(configMap("stays", "")); result.Err == nil || e.find(deployment("", "")) == nil {
		t.Errorf("got %v, changes: %v", result.Err, result.Changes)
	}
}
