package rollout_test

import "testing"

func TestSuspendedJobIsNamedAsUnproven(t *testing.T) {
	e := beginWithoutControllers(t)
	result := e.mustApply(`{apiVersion: batch/v1, kind: Job, metadata: {name: a},
		spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)
	e.wantFindings(result.Findings, "warning not-checked Job/NAME/a: not known to work: it is suspended")
}
