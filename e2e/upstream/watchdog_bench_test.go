//go:build linux && upstream

package upstream

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/staged-installer/installer/e2e/kit"
)

// BenchmarkWatchdog has 100 webhooks and 3,000 pods, which no scheduler takes. It reports the memory after 20 rounds,
// and how long after --after a cure starts.
func BenchmarkWatchdog(b *testing.B) {
	e := begin(b)
	e.Kubectl("apply", "-f", e.Sample().File()).Exits(0)
	const configuration = "ValidatingWebhookConfiguration/config.sample.test"
	e.Eventually("the webhook has rules", func() bool { return strings.Contains(e.Field(configuration, "webhooks"), "configmaps") })
	for n := range 97 {
		twin := e.Get(configuration)
		unstructured.RemoveNestedField(twin.Object, "metadata")
		twin.SetName(fmt.Sprint("more-", n))
		text, err := json.Marshal(twin)
		e.Check(err)
		e.Create(strings.ReplaceAll(string(text), `"name":"config.`, fmt.Sprintf(`"name":"more%d.`, n)))
	}
	var creating errgroup.Group
	creating.SetLimit(8)
	for n := range 3000 {
		creating.Go(func() error {
			return e.Try(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: idle-%d, namespace: default},
				spec: {schedulerName: none, containers: [{name: a, image: "%s"}]}}`, n, kit.SampleImage))
		})
	}
	e.Check(creating.Wait())

	const interval, after = 3 * time.Second, 10 * time.Second
	watchdog := e.Installer("watchdog", "--listen", "127.0.0.1:0", "--interval", interval.String(), "--after", after.String())
	e.Eventually("it has a copy", func() bool { return len(e.List("Secret/installer-system/")) > 0 })
	for b.Loop() {
		e.StoresNothing(func() { time.Sleep(20 * interval) })
	}
	b.ReportMetric(watchdog.MiB("VmRSS"), "MiB")
	b.ReportMetric(watchdog.MiB("VmHWM"), "peak-MiB")

	e.Delete("ConfigMap/sample/settings", "Pod/sample/"+e.PodNames("sample")[0])
	down := time.Now()
	watchdog.Prints(`"msg":"repairing"`)
	b.ReportMetric((time.Since(down) - after).Seconds(), "s-past-after")
	watchdog.Prints(`"reason":"Repaired"`)
}
