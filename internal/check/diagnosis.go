package check

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// Diagnosis is what doctor has found. Each finding of an outage is among Findings too.
type Diagnosis struct {
	Findings Findings
	Outages  []Outage
}

// Add puts findings into the diagnosis, and groups those that follow from one of the servers being down.
func (d *Diagnosis) Add(f *facts.Facts, cycles []outage.Cycle, findings Findings) {
	d.Findings = append(d.Findings, findings...)
	for _, outage := range outages(f, adviceFor(f)) {
		effects := effectsOf(f, cycles, outage)
		outage.Findings = slices.DeleteFunc(slices.Clone(findings), func(finding Finding) bool {
			return !slices.Contains(outage.Findings, finding) && !slices.Contains(effects[finding.Code], finding.Object)
		})
		// All may have been skipped.
		if outage.Findings.Has(Warning) {
			d.Outages = append(d.Outages, outage)
		}
	}
}

// effectsOf names, for each code, the objects whose finding only repeats an outage.
func effectsOf(f *facts.Facts, cycles []outage.Cycle, down Outage) map[Code][]string {
	effects := map[Code][]string{}
	add := func(code Code, ref object.Ref) { effects[code] = append(effects[code], ref.String()) }
	for _, cycle := range cycles {
		if cycle.Links[0].Service == down.Service {
			add(WebhookCycle, cycle.Webhook().Configuration)
		}
	}
	for _, stale := range f.StalePods() {
		if stale.Service == down.Service {
			add(CertificateMismatch, stale.Ref())
		}
	}
	for _, caller := range down.Callers {
		if t := f.Target(caller.Configuration); t != nil && t.Ref.Is(object.CRD) {
			effects[NotChecked] = append(effects[NotChecked], object.DefinedKind(t.Object).Kind)
		}
	}
	return effects
}

// Others returns the findings that belong to no outage.
func (d *Diagnosis) Others() Findings {
	return slices.DeleteFunc(slices.Clone(d.Findings), func(finding Finding) bool {
		return slices.ContainsFunc(d.Outages, func(outage Outage) bool { return slices.Contains(outage.Findings, finding) })
	})
}

// Advise replaces what is advised for a server that is down.
func (d *Diagnosis) Advise(service object.Ref, advice string) {
	at := slices.IndexFunc(d.Outages, isOf(service))
	if at < 0 {
		return
	}
	down := &d.Outages[at]
	for n, finding := range down.Findings {
		if finding.Fix == down.Advice || (finding.Code == WebhookCycle && finding.Severity == Warning) {
			down.Findings[n].Fix, d.Findings[slices.Index(d.Findings, finding)].Fix = advice, advice
		}
	}
	down.Advice = advice
}
