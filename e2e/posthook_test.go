//go:build linux

package e2e

import (
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func TestPodsThatWaitForAPostHookGetIt(t *testing.T) {
	e, sample := begin(t)
	// The hook makes the Secret without which the webhook's pod does not start.
	const hook = "annotations: {helm.sh/hook: post-install}"
	release := sample.Container("envFrom: [{secretRef: {name: late}}]").
		With(`{apiVersion: v1, kind: Secret, metadata: {name: late, namespace: sample, ` + hook + `}}`).With(job("name: after, "+hook, "", "true"))
	release.Apply("starting the post hooks now", "does not get Ready")
	usable(e)
	kit.Equal(e, "pods of the hook", len(e.Pods("sample", "job-name=after")), 1)
	release.Apply("nothing to do")
}
