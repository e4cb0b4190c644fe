package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/webhook"
)

type keptEdit struct {
	Object string `json:"object"`
	Key    string `json:"key"`
	Value  string `json:"value"`
}

func (p *Printer) keptEdits(edits []record.Edit) []keptEdit {
	kept := []keptEdit{}
	for _, edit := range edits {
		value := p.redactor.Mask(edit.Value)
		if edit.Object.Is(object.Secret) {
			value = object.Redacted
		}
		kept = append(kept, keptEdit{Object: edit.Object.String(), Key: edit.Key, Value: value})
	}
	return kept
}

func (p *Printer) printEdits(edits []keptEdit) {
	if len(edits) == 0 {
		return
	}
	var rows [][]cell
	for _, edit := range edits {
		rows = append(rows, []cell{{plain, edit.Object}, {plain, fmt.Sprintf("%s: %.60q", edit.Key, edit.Value)}})
	}
	p.Line("\nHand edits kept:")
	p.table("  ", rows)
}

type resultDocument struct {
	Name       string           `json:"name"`
	Succeeded  bool             `json:"succeeded"`
	Error      string           `json:"error,omitempty"`
	Revision   int              `json:"revision"`
	Seconds    float64          `json:"seconds"`
	Changes    []apply.Change   `json:"changes"`
	Unchanged  int              `json:"unchanged"`
	Webhooks   []webhook.Status `json:"webhooks"`
	Edits      []keptEdit       `json:"edits"`
	Findings   check.Findings   `json:"findings"`
	Notes      string           `json:"notes,omitempty"`
	RolledBack *resultDocument  `json:"rolledBack,omitempty"`
}

func (p *Printer) resultDocument(result *rollout.Result) *resultDocument {
	if result == nil {
		return nil
	}
	changes := orEmpty(slices.Clone(result.Changes))
	for i, change := range changes {
		changes[i].Reason = p.redactor.Redact(change.Reason)
	}
	return &resultDocument{
		Name: result.Release, Succeeded: result.Err == nil, Error: p.errorText(result.Err), Revision: result.Revision,
		Seconds: result.Duration.Round(time.Millisecond).Seconds(), Changes: changes, Unchanged: result.Unchanged,
		Webhooks: orEmpty(result.Webhooks), Edits: p.keptEdits(result.Edits), Findings: p.redacted(result.Findings),
		Notes: p.redactor.Redact(result.Notes), RolledBack: p.resultDocument(result.RolledBack),
	}
}

// ResultsJSON prints what passes did as one document.
func (p *Printer) ResultsJSON(results []*rollout.Result) {
	documents := []*resultDocument{}
	for _, result := range results {
		documents = append(documents, p.resultDocument(result))
	}
	printJSON(p, map[string][]*resultDocument{"releases": documents})
}

// Result sums up a pass. Outcome says what its success means, such as "installed".
func (p *Printer) Result(result *rollout.Result, outcome string) {
	left := slices.DeleteFunc(slices.Clone(result.Changes), func(change apply.Change) bool { return change.Action != plan.Leave })
	took := result.Duration.Round(100 * time.Millisecond)
	switch changes := len(result.Changes) - len(left); {
	case result.Err != nil:
		p.heading("%s: failed after %s and %s", result.Release, took, count(changes, "change"))
	case slices.ContainsFunc(result.Findings, func(finding check.Finding) bool { return finding.Code == check.NotInstalled }):
		p.heading("%s: not installed, nothing to do", result.Release)
	case changes == 0 && result.Unchanged > 0:
		p.heading("%s: nothing to do, %s unchanged%s", result.Release, count(result.Unchanged, "object"), revisionText(result))
	case changes == 0 && len(left) == 0:
		p.heading("%s: nothing to do", result.Release)
	default:
		p.heading("%s: %s in %s, %s%s", result.Release, outcome, took, count(changes, "change"), revisionText(result))
	}
	p.printWebhooks(result.Webhooks)
	p.printEdits(p.keptEdits(result.Edits))
	if len(left) > 0 {
		var rows [][]cell
		for _, change := range left {
			rows = append(rows, []cell{{plain, change.Object}, {plain, change.Reason}})
		}
		p.Line("\nLeft in the cluster:")
		p.table("  ", rows)
	}
	p.Findings(slices.DeleteFunc(slices.Clone(result.Findings), func(finding check.Finding) bool {
		return finding.Severity == check.Note || (result.Err == nil && slices.Contains(curedBySuccess, finding.Code))
	}))
	if result.Notes != "" {
		p.Line("\nNotes:\n%s", p.redactor.Redact(result.Notes))
	}
	if result.RolledBack != nil {
		p.write("\n")
		undo := *result.RolledBack
		undo.Edits = slices.DeleteFunc(slices.Clone(undo.Edits), func(edit record.Edit) bool { return slices.Contains(result.Edits, edit) })
		undo.Findings = slices.DeleteFunc(slices.Clone(undo.Findings), func(finding check.Finding) bool { return slices.Contains(result.Findings, finding) })
		p.Result(&undo, "rolled back")
	}
}

// curedBySuccess are warnings about a state that a successful pass has ended.
var curedBySuccess = []check.Code{check.WebhookCycle, check.GateLeft, check.Terminating, check.KindNotServedYet, check.WebhookUnreachable,
	check.WebhookOrphaned, check.WebhookGone, check.CertificateMismatch}

func revisionText(result *rollout.Result) string {
	if result.Revision == 0 {
		return ""
	}
	return fmt.Sprintf(", revision %d", result.Revision)
}

// Losses prints what a purge would delete.
func (p *Printer) Losses(release string, losses []rollout.Loss) {
	if len(losses) == 0 {
		p.Line("Purging %s deletes no data besides what it shipped.", release)
		return
	}
	p.heading("Purging %s deletes for good:", release)
	var rows [][]cell
	for _, loss := range losses {
		rows = append(rows, []cell{{red, fmt.Sprint(loss.Count)}, {plain, loss.What}})
	}
	p.table("  ", rows)
}
