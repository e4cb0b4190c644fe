package crds

import "testing"

func TestSuspendedJobIsNamedAsUnproven(t *testing.T) {
	e := begin(t)
	result := e.apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: a},
		spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)
	e.wantFindings(result.Findings, "warning not-checked Job/NAME/a: not known to work: it is suspended")
}
