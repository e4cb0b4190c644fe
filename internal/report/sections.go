package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rbac"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
)

// shownItems is how many items of a section stand outside a fold.
const shownItems = 5

// section is one of the things that a reviewer must see first.
type section struct {
	title string
	items []item
	// folded leaves all items to the fold.
	folded bool
}

// item is a subject and what is to say of it. Both are users' text.
type item struct{ subject, detail string }

// split returns the markdown that stands outside a fold, and all lines if that has left anything out.
func (s section) split() (shown string, all []string) {
	shown, complete := fmt.Sprintf("**%s** (%d)\n", s.title, len(s.items)), true
	for n, it := range s.items {
		all = append(all, strings.TrimSuffix(it.subject+": "+indented(it.detail, "    "), ": "))
		first, _, _ := strings.Cut(it.detail, "\n")
		const detailWidth = 110
		if first = shortened(first, detailWidth); n >= shownItems || s.folded {
			complete = false
			continue
		}
		if shown += "- " + code(it.subject); first != "" {
			shown += " " + code(first)
		}
		shown, complete = shown+"\n", complete && first == it.detail
	}
	if more := len(s.items) - shownItems; s.folded {
		shown = ""
	} else if more > 0 {
		shown += fmt.Sprintf("- and %d more, in the fold below\n", more)
	}
	if complete {
		all = nil
	}
	return shown + strings.Repeat("\n", min(len(shown), 1)), all
}

func (p *Printer) sectionsOf(preview *rollout.Preview, release plannedRelease) []section {
	targets := slices.Concat(preview.Analysis.Targets, preview.Analysis.HookTargets())
	var edits, additions []item
	for _, edit := range release.Edits {
		edits = append(edits, item{edit.Object, fmt.Sprintf("%s: %q", edit.Key, edit.Value)})
	}
	for _, a := range release.Additions {
		additions = append(additions, item{a.Object, fmt.Sprintf("%s, by %s; %s", a.Path, a.By, a.fate())})
	}
	sections := []section{
		{title: "Errors", items: findingItems(release.Findings, check.Error)},
		{title: "Deleted", items: stepItems(preview.Plan, plan.Delete, plan.Remove)},
		{title: "Re-created", items: stepItems(preview.Plan, plan.Recreate)},
		{title: "Restarted", items: restartItems(preview)},
		{title: "Hooks that run", items: stepItems(preview.Plan, plan.Run)},
		{title: "New rights", items: rightItems(targets)},
		{title: "Images", items: imageItems(targets)},
		{title: "Hand edits kept", items: edits},
		{title: "Added by others", items: additions},
		{title: "Warnings", items: findingItems(release.Findings, check.Warning)},
		{title: "Notes", items: findingItems(release.Findings, check.Note), folded: true},
	}
	for _, s := range sections {
		for n, it := range s.items {
			s.items[n] = item{p.redactor.Redact(it.subject), p.redactor.Redact(it.detail)}
		}
	}
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.items) == 0 })
}

func findingItems(findings check.Findings, severity check.Severity) (items []item) {
	for _, finding := range findings {
		if finding.Severity == severity {
			items = append(items, item{strings.TrimSpace(string(finding.Code) + " " + finding.Object), finding.Message + "\nfix: " + finding.Fix})
		}
	}
	return items
}

// stepItems leaves out what only serves a hook, and puts first what holds users' data.
func stepItems(p *plan.Plan, actions ...plan.Action) (items []item) {
	steps := slices.DeleteFunc(p.Steps(actions...), func(step plan.Step) bool { return step.Hook != nil && step.Action != plan.Run })
	weight := func(step plan.Step) int {
		if step.Object.HoldsUserData() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(steps, func(a, b plan.Step) int { return cmp.Compare(weight(a), weight(b)) })
	for _, step := range steps {
		items = append(items, item{step.Object.String(), step.Reason})
	}
	return items
}

func restartItems(preview *rollout.Preview) []item {
	items := stepItems(preview.Plan, plan.Restart)
	for _, t := range preview.Analysis.Targets {
		if why := t.WhyPodsRoll(); why != "" {
			items = append(items, item{t.Ref.String(), why})
		}
	}
	return items
}

func rightItems(targets []*plan.Target) (items []item) {
	for _, t := range targets {
		if rights := rbac.NewRights(t); len(rights) > 0 {
			items = append(items, item{t.Ref.String(), strings.Join(rights, "; ")})
		}
	}
	return items
}

// imageItems gives images that move between the same tags one line.
func imageItems(targets []*plan.Target) (items []item) {
	var live, shipped []object.Document
	for _, t := range targets {
		if t.Action.Writes() {
			shipped = append(shipped, object.Document{Object: cmp.Or(t.Send, t.Object)})
		}
		if t.Action.Writes() && t.Live != nil {
			content := t.Live.DeepCopy()
			delete(content.Object, "metadata")
			content.SetGroupVersionKind(t.Live.GroupVersionKind())
			live = append(live, object.Document{Object: content})
		}
	}
	before, moves := render.Images(live), map[string][]string{}
	for _, image := range render.Images(shipped) {
		repository, tag := splitImage(image)
		at := slices.IndexFunc(before, func(old string) bool {
			oldRepository, _ := splitImage(old)
			return oldRepository == repository
		})
		switch {
		case slices.Contains(before, image):
		case at < 0:
			moves["new"] = append(moves["new"], repository+":"+tag)
		default:
			_, oldTag := splitImage(before[at])
			move := oldTag + " → " + tag
			if oldTag == tag {
				move = tag + ", another digest"
			}
			moves[move] = append(moves[move], path.Base(repository))
		}
	}
	for _, move := range slices.Sorted(maps.Keys(moves)) {
		items = append(items, item{move, strings.Join(moves[move], ", ")})
	}
	return items
}

// splitImage returns the start of the digest for an image that has no tag.
func splitImage(image string) (repository, tag string) {
	repository, digest, _ := strings.Cut(image, "@")
	if at := strings.LastIndex(repository, ":"); at > strings.LastIndex(repository, "/") {
		return repository[:at], repository[at+1:]
	}
	return repository, cmp.Or(shortened(digest, len("sha256:")+12), "latest")
}
