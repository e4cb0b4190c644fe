package gather

import (
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/render"
)

// Request is a release, with the settings that every verb has.
type Request struct {
	Release record.Release
	// Chart is set for a release whose objects depend on the cluster. Reading renders it into Release.
	Chart *render.Sources
	// NamespaceIsDefault means that neither the user nor a record has named the release's namespace.
	NamespaceIsDefault bool
	// Revision is the number of the stored revision that Release is, or 0.
	Revision int
	// PullSecrets are the Secrets with which its sources log in.
	PullSecrets []object.Ref
	// Findings are those about the release's sources.
	Findings check.Findings
	// Assumed are dependencies that are taken as installed.
	Assumed []record.Release

	StateNamespace string
	SkipChecks     []string
	// MaxObjectSize and Timeout are zero for their defaults.
	MaxObjectSize int
	Timeout       time.Duration
	// Partial goes on without what the user may not read. It is for a plan that is only shown.
	Partial bool

	rendering *chartRendering
	// upgrades means that the chart is rendered as an upgrade, although no revision has succeeded.
	upgrades bool
}

// With returns the request with a rendering of its sources.
func (r Request) With(loaded render.Loaded) Request {
	r.Release = record.Release{
		Name: r.Release.Name, Namespace: r.Release.Namespace, ReleaseName: r.Release.ReleaseName, DependsOn: r.Release.DependsOn,
		Documents: loaded.Documents, Checks: loaded.Checks, LeastKubernetes: loaded.LeastKubernetes, Chart: loaded.Chart,
		Stepwise: loaded.Stepwise, Secrets: loaded.Secrets,
	}
	for _, digest := range loaded.Digests {
		r.Release.Sources = append(r.Release.Sources, digest.Source)
	}
	r.Findings = nil
	for _, repeat := range loaded.Repeats {
		finding := check.Finding{
			Code: check.DuplicateEntry, Severity: check.Warning, Object: repeat.Object.String(),
			Message: repeat.Message, Fix: "correct the list in " + repeat.Origin,
		}
		if repeat.Loses {
			finding.Severity = check.Error
			finding.Fix = "server-side apply cannot hold both items; " + finding.Fix + ", or accept the loss with --skip-check " + string(check.DuplicateEntry)
		}
		r.Findings = append(r.Findings, finding)
	}
	for _, unclear := range loaded.Unclear {
		r.Findings = append(r.Findings, check.UnclearValue(unclear.Object, unclear.Place, unclear.Why))
	}
	r.Findings = r.Findings.Finished(r.SkipChecks)
	return r
}

// Fixed returns the request with the objects that it has now, whatever its chart would look up later.
func (r Request) Fixed() Request {
	r.Chart = nil
	return r
}

// ChartIdentity names the source and the values of a rendered chart, or is "".
func (r Request) ChartIdentity() string {
	if r.rendering == nil {
		return ""
	}
	return r.rendering.identity
}

// ChartWasAttempted reports whether the newest revision has the same chart and values, whatever its outcome.
func (r Request) ChartWasAttempted() bool { return r.rendering != nil && r.rendering.attempted }
