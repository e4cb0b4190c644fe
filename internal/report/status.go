package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

type statusDocument struct {
	Name        string           `json:"name"`
	Revision    int              `json:"revision"`
	Sources     []string         `json:"sources"`
	Healthy     bool             `json:"healthy"`
	Uninstalled bool             `json:"uninstalled,omitempty"`
	Problems    []string         `json:"problems"`
	Webhooks    []webhook.Status `json:"webhooks"`
	Drift       []apply.Change   `json:"drift"`
	Edits       []keptEdit       `json:"edits"`
	Additions   []addition       `json:"additions"`
	Findings    check.Findings   `json:"findings"`
	LastRun     record.Outcome   `json:"lastRun"`
	LastFailure *record.Outcome  `json:"lastFailure,omitempty"`
}

func (p *Printer) statusDocument(status *doctor.Status) statusDocument {
	rec := status.Record
	document := statusDocument{
		Name: rec.Name, Revision: rec.Current, Sources: []string{}, Healthy: status.Healthy(), Problems: []string{},
		Webhooks: orEmpty(status.Webhooks), Drift: orEmpty(status.Drift), Edits: p.keptEdits(status.Edits),
		Findings: p.redacted(status.Findings), LastRun: rec.Outcome, LastFailure: rec.LastFailure,
		Additions: p.additions(status.Additions), Uninstalled: status.Uninstalled(),
	}
	if revision := rec.Effective(); revision != nil {
		document.Sources = orEmpty(revision.Sources)
	}
	for _, problem := range status.Problems {
		document.Problems = append(document.Problems, p.redactor.Redact(problem))
	}
	return document
}

// StatusesJSON prints the state of releases as one document.
func (p *Printer) StatusesJSON(cluster string, statuses []*doctor.Status) {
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
func (p *Printer) Status(status *doctor.Status) {
	document := p.statusDocument(status)
	if document.Uninstalled {
		p.heading("%s: uninstalled, and suspended so that its daemon does not install it again", document.Name)
		return
	}
	health := map[bool]string{true: "healthy", false: "not healthy"}[document.Healthy]
	if len(document.Sources) > 0 {
		health += fmt.Sprintf(", revision %d, from %s", document.Revision, strings.Join(document.Sources, ", "))
	}
	p.heading("%s: %s", document.Name, health)
	p.printWebhooks(document.Webhooks)
	if len(document.Problems) > 0 {
		p.Line("\nProblems:\n  %s", indented(strings.Join(document.Problems, "\n"), "  "))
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
func (p *Printer) printEditsAsConfig(edits []record.Edit) {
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
	Number     int           `json:"number"`
	Current    bool          `json:"current"`
	Status     record.Status `json:"status"`
	Time       time.Time     `json:"time"`
	Digest     string        `json:"digest"`
	Objects    int           `json:"objects"`
	Sources    []string      `json:"sources"`
	RollbackOf int           `json:"rollbackOf,omitempty"`
	Message    string        `json:"message,omitempty"`
}

func revisionDocuments(rec *state.Record) []revisionDocument {
	documents := []revisionDocument{}
	for _, revision := range rec.Revisions {
		documents = append(documents, revisionDocument{
			Number: revision.Number, Current: revision.Number == rec.Current, Status: revision.Outcome.Status,
			Time: revision.Outcome.Time, Digest: revision.Digest, Objects: revision.Objects, Sources: orEmpty(revision.Sources),
			RollbackOf: revision.RollbackOf, Message: revision.Outcome.Message,
		})
	}
	return documents
}

// HistoryJSON prints a release's revisions as one document.
func (p *Printer) HistoryJSON(rec *state.Record) {
	printJSON(p, struct {
		Name      string             `json:"name"`
		Revisions []revisionDocument `json:"revisions"`
	}{rec.Name, revisionDocuments(rec)})
}

// History prints a release's revisions.
func (p *Printer) History(rec *state.Record) {
	rows := [][]cell{header("REVISION", "STATUS", "TIME", "OBJECTS", "SOURCES", "NOTE")}
	for _, revision := range revisionDocuments(rec) {
		status := cell{plain, string(revision.Status)}
		if revision.Current {
			status = cell{green, "current"}
		} else if revision.Status == record.Failed {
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
