package check

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/order"
)

func owners(a *planner.Analysis) (findings Findings) {
	for _, t := range a.Targets {
		if t.Sharing == decide.Conflicts {
			findings = append(findings, Finding{OwnedElsewhere, Error, t.Ref.String(),
				fmt.Sprintf("release %s owns it, with other content", t.Owner),
				fmt.Sprintf("use --name %s, or take the object out of one release", shellWord(t.Owner))})
		}
		if operator := operatorOf(a, t); operator != "" {
			findings = append(findings, Finding{OwnedElsewhere, Error, t.Ref.String(),
				fmt.Sprintf("%s owns it, and deleting that would delete it too", operator),
				"stop that operator and remove the owner reference first; see docs/adoption.md"})
		}
	}
	return findings
}

// operatorOf returns the custom resource from outside the release that owns an object to be adopted.
func operatorOf(a *planner.Analysis, t *order.Target) string {
	if !t.Write.Adopting || t.MovedFrom != "" {
		return ""
	}
	for _, reference := range t.Live.GetOwnerReferences() {
		kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind()
		owner := object.NewRef(kind, "", reference.Name)
		if !owner.IsBuiltIn() && a.Target(owner) == nil && a.Target(object.NewRef(kind, t.Ref.Namespace, reference.Name)) == nil {
			return owner.String()
		}
	}
	return ""
}

func adoption(a *planner.Analysis, options planner.ApplyOptions) (findings Findings) {
	if options.Adopt {
		return nil
	}
	// What a secret field has now was as a rule made from that secret's forerunner.
	secrets := &object.Redactor{}
	a.Release.Teach(secrets)
	untraced := a.Release.Chart.MayHideSecrets()
	for _, t := range a.Targets {
		if len(t.Write.Overwrites) == 0 {
			continue
		}
		var changed, lines []string
		for _, setting := range t.Write.Overwrites {
			if setting.Key == "" {
				changed = append(changed, "the registry "+setting.Live)
				lines = append(lines, fmt.Sprintf("images: [{from: %s, to: %s}]", setting.Shipped, setting.Live))
			} else {
				changed = append(changed, setting.Key)
				if untraced || secrets.Mask(object.String(t.Object.Object, "data", setting.Key)) == object.Redacted {
					setting.Live = object.Redacted
				}
				lines = append(lines, fmt.Sprintf("    %s: %s", strconv.Quote(setting.Key), strconv.Quote(setting.Live)))
			}
		}
		if t.Ref.Is(object.Secret) {
			lines = []string{fmt.Sprintf("ignore: [{target: {kind: Secret, name: %s}, paths: [/data]}]", t.Ref.Name)}
		} else if t.Ref.Is(object.ConfigMap) {
			lines = slices.Insert(lines, 0, "configMaps:", "  "+t.Ref.Namespace+"/"+t.Ref.Name+":")
			if slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, strconv.Quote(object.Redacted)) }) {
				lines = append(lines, "# Replace each "+object.Redacted+" with its live value.")
			}
		}
		findings = append(findings, Finding{AdoptionChangesSettings, Error, t.Ref.String(),
			"adoption would change " + strings.Join(slices.Compact(changed), ", "),
			"add --adopt to accept that, or keep it with these lines in installer.yaml:\n" + strings.Join(slices.Compact(lines), "\n")})
	}
	return findings
}

// stillManaged warns once for each tool that has the objects on a list of its own.
func stillManaged(a *planner.Analysis) (findings Findings) {
	first, count := map[string]*order.Target{}, map[string]int{}
	for _, t := range a.Targets {
		if t.Live == nil || t.Sharing != decide.Own {
			continue
		}
		if tool := managingTool(t); tool != "" && (len(a.Helm.Records) == 0 || !strings.HasPrefix(tool, "Helm ")) {
			if count[tool]++; first[tool] == nil {
				first[tool] = t
			}
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(first)) {
		findings = append(findings, Finding{StillManaged, Warning, first[tool].Ref.String(),
			fmt.Sprintf("%s could still revert or delete %d of the objects, CRDs and their resources included", tool, count[tool]),
			"finish the hand-over as docs/adoption.md describes"})
	}
	return findings
}

func managingTool(t *order.Target) string {
	manager, managed := object.GitOpsManagerOf(t.Live)
	switch helm := object.HelmReleaseOf(t.Live); {
	case managed && !manager.Is(object.ArgoApplication):
		return "Flux " + manager.Kind + " " + manager.Name
	case helm != "":
		return "Helm release " + helm
	case managed:
		return "Argo CD application " + manager.Name
	}
	return ""
}
