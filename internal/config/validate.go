package config

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"
)

// problems collects errors, each with its place.
type problems []error

func (p *problems) unless(holds bool, place Place, format string, args ...any) {
	if !holds {
		*p = append(*p, fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...)))
	}
}

// IsName reports whether text can name a release or a namespace.
func IsName(text string) bool { return len(validation.IsDNS1123Label(text)) == 0 }

// NameRule says in words what IsName demands.
const NameRule = "up to 63 lower-case letters, digits and dashes"

// validateFile checks what one file says. An overlay may leave out its apiVersion and kind.
func (i *Installation) validateFile(p *problems, overlay bool) {
	p.unless((i.APIVersion == APIVersion && i.Kind == Kind) || (overlay && i.APIVersion+i.Kind == ""),
		i.place, "the file must start with apiVersion: %s and kind: %s", APIVersion, Kind)
	p.unless(i.StateNamespace == "" || IsName(i.StateNamespace), i.place, "stateNamespace must be %s", NameRule)
	p.unless(!i.blankCluster, i.PlaceOf("cluster"), "cluster is empty; give the UID that installer status prints, or null for any cluster")
	for n, release := range i.Releases {
		p.unless(slices.IndexFunc(i.Releases, named(release.Name)) == n, release.Place, "a second release is named %q; rename one", release.Name)
		release.validate(p)
	}
}

// validateWhole checks what one file may leave to another.
func (i *Installation) validateWhole(p *problems) {
	p.unless(len(i.Releases) > 0, i.place, "releases is empty; list at least one")
	var names, complete []string
	for _, release := range i.Releases {
		if names = append(names, release.Name); len(release.Sources) > 0 {
			complete = append(complete, release.Name)
		}
	}
	for _, release := range i.Releases {
		cure := "add one, such as {ref: release.yaml}"
		if release.Place.File != i.place.File && len(complete) > 0 {
			cure += fmt.Sprintf(", or give the name of an earlier file's release; the nearest is %q", Nearest(release.Name, complete))
		}
		p.unless(len(release.Sources) > 0, release.PlaceOf("sources"), "sources is empty; %s", cure)
		for _, dependency := range release.DependsOn {
			p.unless(slices.Contains(names, dependency), release.PlaceOf("dependsOn"),
				"dependsOn names %q, which is not in the config; the nearest name is %q", dependency, Nearest(dependency, names))
		}
		for _, source := range release.Sources {
			mayBeFolder := path.Ext(strings.Trim(source.Ref, ".")) == "" && !strings.Contains(source.Ref, "://")
			p.unless(source.PullSecret == "" || source.Repo != "" || mayBeFolder || strings.HasPrefix(source.Ref, "oci://"),
				source.PlaceOf("pullSecret"), "pullSecret is for an oci:// source, a repo, or a chart folder's dependencies; give any other a login with tokenEnv")
		}
	}
}

var checksum = regexp.MustCompile(`^(sha256:)?[0-9a-fA-F]{64}$`)

func (r Release) validate(p *problems) {
	p.unless(IsName(r.Name), r.Place, "name must be %s", NameRule)
	p.unless(r.Namespace == "" || IsName(r.Namespace), r.Place, "namespace must be %s", NameRule)
	p.unless(r.ReleaseName == "" || IsHelmName(r.ReleaseName), r.PlaceOf("releaseName"), "releaseName must be %s", HelmNameRule)
	p.unless(slices.Contains([]string{"", "in-place", "replace"}, r.Strategy), r.Place, "strategy must be in-place or replace")
	p.unless(slices.Contains([]string{"", "keep", "revert"}, r.ConfigEdits), r.Place, "configEdits must be keep or revert")
	p.unless(r.Timeout >= 0, r.Place, "timeout must not be negative")
	for _, source := range r.Sources {
		source.validate(p)
	}
	for _, name := range slices.Sorted(maps.Keys(r.ConfigMaps)) {
		for _, key := range slices.Sorted(maps.Keys(r.ConfigMaps[name])) {
			p.unless(len(validation.IsConfigMapKey(key)) == 0, r.Place,
				"configMaps: %q in %s is not a valid key; use letters, digits, -, _ and .", key, name)
			p.unless(key != "_example", r.Place, "configMaps: _example in %s is documentation under a checksum; set the key itself", name)
		}
	}
	for _, image := range r.Images {
		for _, prefix := range []string{image.From, image.To} {
			p.unless(imagePrefix.MatchString(prefix), image.Place,
				"from and to must each be a registry or a repository, such as ghcr.io/team, with no scheme or tag")
		}
	}
	for _, patch := range r.Patches {
		p.unless(strings.TrimSpace(patch.Patch) != "", patch.Place, "the entry has no patch")
	}
	for _, ignore := range r.Ignore {
		p.unless(ignore.Target != nil && len(ignore.Paths) > 0, ignore.Place, "the entry needs a target and paths")
		for _, path := range ignore.Paths {
			p.unless(isPointer(path) && !identity.MatchString(path), ignore.Place,
				"%q must be a JSON pointer to a field, such as /spec/replicas, and not part of the object's name", path)
		}
	}
	for _, check := range r.Verify {
		byObject := !check.Object.IsZero() && (check.Expect == "allowed" || check.Expect == "denied") &&
			check.Target == nil && check.Path == ""
		byField := check.Object.IsZero() && check.Expect == "" && check.Target != nil && isPointer(check.Path)
		p.unless(byObject || byField, check.Place,
			"a check is either {object, expect: allowed | denied} or {target, path: /a/json/pointer}")
	}
}

func (s Source) validate(p *problems) {
	p.unless(s.Ref != "", s.Place, "the source has no ref")
	p.unless(s.SHA256 == "" || checksum.MatchString(s.SHA256), s.Place, "sha256 must be 64 hexadecimal digits")
	p.unless(s.Repo == "" || strings.Contains(s.Repo, "://"), s.Place, "repo must be an https:// or oci:// address")
	p.unless(s.Repo == "" || !strings.Contains(s.Ref, "://"), s.Place, "with repo, ref must be the chart's name")
	p.unless(s.PullSecret == "" || isSecretName(s.PullSecret), s.Place, "pullSecret must be a Secret's NAME or NAMESPACE/NAME")
	_, err := semver.NewConstraint(s.Version)
	p.unless(s.Version == "" || err == nil, s.Place, "version must be one such as 1.2.3, or a range such as ^1.2")
	p.unless(slices.Contains([]string{"!!null", "!!map"}, s.Values.ShortTag()), s.Place, "values must be a map of keys to values")
	p.unless(!slices.Contains(s.ValuesFiles, ""), s.Place, "an entry of valuesFiles is empty; remove it")
	for _, from := range s.ValuesFrom {
		p.unless((from.Kind == "ConfigMap" || from.Kind == "Secret") && len(validation.IsDNS1123Subdomain(from.Name)) == 0,
			from.Place, "an entry of valuesFrom needs kind: ConfigMap or Secret, and its name")
		p.unless(from.Key == "" || len(validation.IsConfigMapKey(from.Key)) == 0, from.Place, "key must be letters, digits, -, _ and .")
		p.unless(!strings.ContainsAny(from.TargetPath, "=,"), from.Place, "targetPath must be one path as for --set, such as auth.password")
	}
}

var (
	imagePrefix = regexp.MustCompile(`^[\w.-]+(:\d+)?(/[\w.-]+)*/?$`)
	identity    = regexp.MustCompile(`^/(apiVersion|kind|metadata(/name|/namespace)?)$`)
)

func isSecretName(text string) bool {
	namespace, name, qualified := strings.Cut(text, "/")
	if !qualified {
		name = text
	}
	return (!qualified || IsName(namespace)) && len(validation.IsDNS1123Subdomain(name)) == 0
}

func isPointer(path string) bool { return len(path) > 1 && path[0] == '/' }

// sort puts each release after those that it depends on, and otherwise keeps the file's order.
func (i *Installation) sort() error {
	var sorted []Release
	var visit func(release Release, chain []string) error
	visit = func(release Release, chain []string) error {
		if at := slices.Index(chain, release.Name); at >= 0 {
			return fmt.Errorf("%s: dependsOn forms a cycle: %s; remove one link",
				release.PlaceOf("dependsOn"), strings.Join(append(chain[at:], release.Name), " → "))
		}
		if slices.ContainsFunc(sorted, named(release.Name)) {
			return nil
		}
		for _, dependency := range release.DependsOn {
			if err := visit(i.Releases[slices.IndexFunc(i.Releases, named(dependency))], append(chain, release.Name)); err != nil {
				return err
			}
		}
		sorted = append(sorted, release)
		return nil
	}
	for _, release := range i.Releases {
		if err := visit(release, nil); err != nil {
			return err
		}
	}
	i.Releases = sorted
	return nil
}

func named(name string) func(Release) bool { return func(r Release) bool { return r.Name == name } }

// HelmNameRule says what IsHelmName accepts.
const HelmNameRule = "at most 53 lower-case letters, digits, dots and dashes, with a letter or digit at each end"

// IsHelmName reports whether Helm would take a text as a release's name.
func IsHelmName(name string) bool {
	return len(name) <= 53 && len(validation.IsDNS1123Subdomain(name)) == 0
}
