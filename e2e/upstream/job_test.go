//go:build linux && upstream

package upstream

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

const versionMap = "ConfigMap/tekton-pipelines/pipelines-info"

func TestJobUnderTheLeastRoles(t *testing.T) {
	old, current := tektonManifest(t, "v1.9.1"), tektonManifest(t, "v1.15.0")
	e := begin(t)
	loadTekton(e, old, current)
	checkout := e.Checkout("installer-system")
	var seen []string
	// run applies the base, and waits for the one Job that this adds.
	run := func(want string) (job string) {
		e.Helper()
		checkout.Apply("job")
		jobs := slices.DeleteFunc(e.List("Job/installer-system/"), func(o kit.Object) bool { return slices.Contains(seen, string(o.GetUID())) })
		kit.Equal(e, "new Jobs", len(jobs), 1)
		seen, job = append(seen, string(jobs[0].GetUID())), "Job/installer-system/"+jobs[0].GetName()
		e.Eventually("the Job ends", func() bool { return e.Field(job, "status", "succeeded")+e.Field(job, "status", "failed") != "" })
		if e.Field(job, "status", want) != "1" {
			t.Fatalf("the Job has not %s once:\n%s", want, checkout.Log())
		}
		return job
	}
	checkout.Configure("job", "pipelines", read(e, old), "")
	checkout.UseLeastRoles("job")
	run("succeeded")
	usable(e)

	checkout.Configure("job", "pipelines", read(e, current), "")
	checkout.UseLeastRoles("job")
	job := run("succeeded")
	kit.Equal(e, "version", e.Field(versionMap, "data", "version"), "v1.15.0")

	deadlock(e, 0)
	e.Refused(badConfigMap, "failed calling webhook")
	e.Delete(job)
	run("succeeded")
	usable(e)
	requests, err := e.Cluster.Requests("system:serviceaccount:installer-system:installer")
	e.Check(err)
	for _, request := range requests {
		if request.Status.Code == http.StatusForbidden {
			t.Errorf("the roles lack %s %s", request.Verb, request.RequestURI)
		}
	}

	checkout.Configure("job", "pipelines", read(e, current), "configMaps: {tekton-pipelines/feature-flag: {a: b}}")
	job = run("failed")
	e.Eventually("the Job fails for good", func() bool { return strings.Contains(e.Field(job, "status", "conditions"), "reason:PodFailurePolicy") })
	selector := "job-name=" + e.Get(job).GetName()
	kit.Equal(e, "attempts", len(e.Pods("installer-system", selector)), 1)
	e.Kubectl("describe", "pod", "-n", "installer-system", "-l", selector).Exits(0, `the nearest name is "tekton-pipelines/feature-flags"`)

	// The same roles can remove the release.
	e.Installer("uninstall", "pipelines", "--as", "system:serviceaccount:installer-system:installer").Exits(0)
}
