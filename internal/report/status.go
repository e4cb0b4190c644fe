package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

type statusDocument struct {
	Name        string           `json:"name"`
	Revision    int              `json:"revision"`
	Sources     []string         `json:"sources"`
	Healthy     bool             `json:"healthy"`
	Problems    []string         `json:"problems"`
	Webhooks    []webhook.Status `json:"webhooks"`
	Drift       []apply.Change   `json:"drift"`
	Edits       []keptEdit       `json:"edits"`
	Additions   []addition       `json:"additions"`
	Findings    check.Findings   `json:"findings"`
	LastRun     state.Outcome    `json:"lastRun"`
	LastFailure *state.Outcome   `json:"lastFailure,omitempty"`
}

func (p *Printer) statusDocument(status *rollout.Status) statusDocument {
	record := status.Record
	document := statusDocument{
		Name: record.Name, Revision: record.Current, Sources: []string{}, Healthy: status.Healthy(), Problems: []string{},
		Webhooks: orEmpty(status.Webhooks), Drift: orEmpty(status.Drift), Edits: p.keptEdits(status.Edits),
		Findings: p.redacted(status.Findings), LastRun: record.Outcome, LastFailure: record.LastFailure,
		Additions: p.additions(status.Additions),
	}
	if revision := record.Effective(); revision != nil {
		document.Sources = orEmpty(revision.Sources)
	}
	for _, problem := range status.Problems {
		document.Problems = append(document.Problems, p.redactor.Redact(problem))
	}
	return document
}

// StatusesJSON prints the state of releases as one document.
func (p *Printer) StatusesJSON(cluster string, statuses []*rollout.Status) {
	documents := []statusDocument{}
	for _, status := range statuses {
		documents = append(documents, p.statusDocument(status))
	}
	printJSON(p, struct {
		Cluster  string           `json:"cluster"`
		Releases []statusDocument `json:"releases"`
	}{cluster, documents})
}

// Status prints the state of one release.
func (p *Printer) Status(status *rollout.Status) {
	document := p.statusDocument(status)
	health := map[bool]string{true: "healthy", false: "not healthy"}[document.Healthy]
	p.heading("%s: %s, revision %d, from %s", document.Name, health, document.Revision, strings.Join(document.Sources, ", "))
	p.printWebhooks(document.Webhooks)
	if len(document.Problems) > 0 {
		p.Line("\nProblems:\n  %s", strings.Join(document.Problems, "\n  "))
	}
	if len(document.Drift) > 0 {
		var rows [][]cell
		for _, change := range document.Drift {
			rows = append(rows, []cell{{plain, change.Object}, {yellow, p.redactor.Redact(change.Reason)}})
		}
		p.Line("\nDiffers from revision %d:", document.Revision)
		p.table("  ", rows)
	}
	p.printEdits(document.Edits)
	p.printEditsAsConfig(status.Edits)
	p.printAdditions(document.Additions)
	p.Findings(status.Findings)
	if failure := document.LastFailure; failure != nil {
		p.Line("\nLast failure, %s:\n  %s", failure.Time.Format(time.RFC3339), indented(failure.Message, "  "))
	}
}

// printEditsAsConfig prints the lines that put hand edits into Git.
func (p *Printer) printEditsAsConfig(edits []plan.Edit) {
	var last object.Ref
	for _, edit := range edits {
		if !edit.Object.Is(object.ConfigMap) || edit.Field != "data" {
			continue
		}
		if last == (object.Ref{}) {
			p.Line("\nTo keep them in installer.yaml, add to the release:\n  configMaps:")
		}
		if edit.Object != last {
			p.Line("    %s/%s:", edit.Object.Namespace, edit.Object.Name)
		}
		p.Line("      %q: %q", edit.Key, p.redactor.Mask(edit.Value))
		last = edit.Object
	}
}

type revisionDocument struct {
	Number     int          `json:"number"`
	Current    bool         `json:"current"`
	Status     state.Status `json:"status"`
	Time       time.Time    `json:"time"`
	Digest     string       `json:"digest"`
	Objects    int          `json:"objects"`
	Sources    []string     `json:"sources"`
	RollbackOf int          `json:"rollbackOf,omitempty"`
	Message    string       `json:"message,omitempty"`
}

func revisionDocuments(record *state.Record) []revisionDocument {
	documents := []revisionDocument{}
	for _, revision := range record.Revisions {
		documents = append(documents, revisionDocument{
			Number: revision.Number, Current: revision.Number == record.Current, Status: revision.Outcome.Status,
			Time: revision.Outcome.Time, Digest: revision.Digest, Objects: revision.Objects, Sources: orEmpty(revision.Sources),
			RollbackOf: revision.RollbackOf, Message: revision.Outcome.Message,
		})
	}
	return documents
}

// HistoryJSON prints a release's revisions as one document.
func (p *Printer) HistoryJSON(record *state.Record) {
	printJSON(p, struct {
		Name      string             `json:"name"`
		Revisions []revisionDocument `json:"revisions"`
	}{record.Name, revisionDocuments(record)})
}

// History prints a release's revisions.
func (p *Printer) History(record *state.Record) {
	rows := [][]cell{header("REVISION", "STATUS", "TIME", "OBJECTS", "SOURCES", "NOTE")}
	for _, revision := range revisionDocuments(record) {
		status := cell{plain, string(revision.Status)}
		if revision.Current {
			status = cell{green, "current"}
		} else if revision.Status == state.Failed {
			status.style = red
		}
		cause, _, _ := strings.Cut(revision.Message, "\n")
		notes := []string{fmt.Sprintf("%.100s", cause)}
		if revision.RollbackOf != 0 {
			notes = slices.Insert(notes, 0, fmt.Sprintf("rollback to %d", revision.RollbackOf))
		}
		rows = append(rows, []cell{
			{plain, fmt.Sprint(revision.Number)}, status, {plain, revision.Time.Format(time.RFC3339)},
			{plain, fmt.Sprint(revision.Objects)}, {plain, strings.Join(revision.Sources, ", ")}, {plain, strings.Join(notes, " ")},
		})
	}
	p.table("", rows)
}
