package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// Certificates finds pods that serve a wrong certificate, and certificates near their end.
func Certificates(f *facts.Facts) (findings Findings) {
	for _, stale := range f.StalePods() {
		findings = append(findings, Mismatch(stale))
	}
	for _, caller := range f.Callers() {
		served := f.Snapshot.Served[caller.Address]
		found := UnreadReplicas(caller.Service, served)
		if first := caller.FirstToExpire(served, f.Snapshot.Time); webhook.Expiring(first, f.Snapshot.Time) {
			found = append(found, Finding{CertificateExpiring, Warning, caller.Service.String(),
				"a certificate that its webhooks rely on expires at " + first.NotAfter.UTC().Format(time.RFC3339),
				"find out why its issuer has not renewed it; installer apply renews one that a chart has generated"})
		}
		for _, finding := range found {
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// Mismatch is the finding for a pod whose certificate the caBundle does not vouch for.
func Mismatch(stale webhook.StalePod) Finding {
	where, fix := stale.Ref(), "kubectl delete "+kubectlName(stale.Ref())
	if stale.Pod == "" {
		where = stale.Service
	}
	if !stale.Alone || stale.Pod == "" {
		fix = "no pod has a good certificate, so compare the caBundle with their Secret: kubectl get -o yaml " +
			kubectlName(stale.Callers[0].Configuration)
	}
	var names []string
	for _, id := range stale.Callers {
		names = append(names, nameOf(id))
	}
	return Finding{CertificateMismatch, Warning, where.String(),
		fmt.Sprintf("it serves a certificate that the API server refuses for %s (%s)", strings.Join(names, ", "), stale.Failure), fix}
}

// nameOf names an admission webhook, or a CRD's conversion webhook.
func nameOf(id webhook.ID) string {
	switch {
	case id.Name != "":
		return id.Name
	case id.Configuration.Is(object.CRD):
		return "the conversion of " + id.Configuration.Name
	}
	return id.Configuration.String()
}

// UnreadReplicas tells of the pods of a server whose certificates could not be fetched.
func UnreadReplicas(service object.Ref, served []webhook.Served) Findings {
	at := slices.IndexFunc(served, func(s webhook.Served) bool { return len(s.Chain) == 0 })
	if at < 0 {
		return nil
	}
	finding := Finding{NotChecked, Note, service.String(), "the certificate of each pod was not checked: " + served[at].Failure,
		"see whether kubectl port-forward can reach the pods"}
	if served[at].Failure == webhook.NeedsPortForward {
		finding.Fix = "grant that; installer rbac prints the role"
	}
	return Findings{finding}
}

// MissedWrite is the cure for an API server that goes on with an older version of a webhook configuration.
func MissedWrite(configuration object.Ref) string {
	return "if the caBundle is right, the API server has missed its last change: kubectl annotate --overwrite " +
		kubectlName(configuration) + " reloaded=$(date +%s)"
}
