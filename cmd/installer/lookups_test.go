package main

import (
	"testing"
)

func TestInstalledChartIsTriedAgainWhenItReadsTheCluster(t *testing.T) {
	s := newPlain(t)
	w := workstation{t}
	w.write("chart/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}")
	w.write("chart/templates/a.yaml", "%s", `{{ $s := "x" }}{{ range until (int (lookup "v1" "ConfigMap" .Release.Namespace "steer").data.n) }}
		{{- $s = printf "%s%s" $s $s }}{{ end }}{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`)
	steer := `{apiVersion: v1, kind: ConfigMap, metadata: {name: steer, namespace: NAME}, data: {"n": "1"}}`
	s.Create(steer)
	s.run(0, "apply -f chart --name a -n NAME")
	s.edit(steer, `[{"op": "replace", "path": "/data/n", "value": "60"}]`)
	s.run(2, "apply -f chart --name a", "MiB of memory")
}
