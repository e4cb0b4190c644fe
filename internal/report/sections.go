package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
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
	deleted, recreated := destroyedItems(preview)
	sections := []section{
		{title: "Errors", items: findingItems(release.Findings, check.Error)},
		{title: "Deleted", items: deleted},
		{title: "Re-created", items: recreated},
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
			s.items[n] = item{p.redactor.RedactOwn(it.subject), p.redactor.RedactOwn(it.detail)}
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

// destroyedItems keeps what a replacement makes again from hiding what goes for good.
func destroyedItems(preview *rollout.Preview) (deleted, recreated []item) {
	returns := map[string]bool{}
	for _, t := range preview.Analysis.Targets {
		returns[t.Ref.String()] = t.Action == plan.Create
	}
	recreated = stepItems(preview.Plan, plan.Recreate)
	for _, it := range stepItems(preview.Plan, plan.Delete) {
		if returns[it.subject] {
			recreated = append(recreated, it)
		} else {
			deleted = append(deleted, it)
		}
	}
	return append(deleted, stepItems(preview.Plan, plan.Remove)...), recreated
}

func restartItems(preview *rollout.Preview) []item {
	items := stepItems(preview.Plan, plan.Restart)
	for _, t := range preview.Analysis.Targets {
		if why := preview.Analysis.WhyPodsRoll(t.Target); why != "" {
			items = append(items, item{t.Ref.String(), why})
		}
	}
	return items
}

func rightItems(targets []*order.Target) (items []item) {
	for _, t := range targets {
		if rights := rbac.NewRights(t); len(rights) > 0 {
			items = append(items, item{t.Ref.String(), strings.Join(rights, "; ")})
		}
	}
	return items
}

// imageItems gives images that move between the same tags one line.
func imageItems(targets []*order.Target) (items []item) {
	moves := map[string][]string{}
	for _, t := range targets {
		if !t.Action.Writes() {
			continue
		}
		// Each object is compared with itself, since another may already run the image that it moves to.
		before, after := imagesOf(t.Live), imagesOf(cmp.Or(t.Write.Send, t.Object))
		gone := slices.DeleteFunc(slices.Clone(before), func(image string) bool { return slices.Contains(after, image) })
		for _, image := range after {
			if !slices.Contains(before, image) {
				move, name := imageMove(image, slices.Concat(gone, before))
				if t.Live == nil && object.IsHook(t.Object) {
					move = "hook" // Its last run has left nothing to compare with.
				}
				moves[move] = append(moves[move], name)
			}
		}
	}
	for _, move := range slices.Sorted(maps.Keys(moves)) {
		slices.Sort(moves[move])
		items = append(items, item{move, strings.Join(slices.Compact(moves[move]), ", ")})
	}
	return items
}

// imagesOf passes over the metadata and the status, which may name the images of an earlier version.
func imagesOf(o *object.Object) []string {
	if o == nil {
		return nil
	}
	content := o.DeepCopy()
	delete(content.Object, "metadata")
	delete(content.Object, "status")
	return render.Images([]object.Document{{Object: content}})
}

// koSuffix is the digest of an import path, which the builder ko puts in the names of Tekton's images.
var koSuffix = regexp.MustCompile(`-[0-9a-f]{32}$`)

// imageMove compares an image with the first earlier one from its repository.
func imageMove(image string, before []string) (move, name string) {
	repository, tag := splitImage(image)
	name = koSuffix.ReplaceAllString(path.Base(repository), "")
	for _, old := range before {
		switch oldRepository, oldTag := splitImage(old); {
		case oldRepository != repository:
		case oldTag == tag:
			return tag + ", another digest", name
		default:
			return oldTag + " → " + tag, name
		}
	}
	return "new", repository + ":" + tag
}

// splitImage returns the start of the digest for an image that has no tag.
func splitImage(image string) (repository, tag string) {
	repository, digest, _ := strings.Cut(image, "@")
	if at := strings.LastIndex(repository, ":"); at > strings.LastIndex(repository, "/") {
		return repository[:at], repository[at+1:]
	}
	return repository, cmp.Or(shortened(digest, len("sha256:")+12), "latest")
}
