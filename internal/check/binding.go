package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// OtherNamespace is the finding for a command that names another namespace than its release's.
func OtherNamespace(release, installed, asked string) Finding {
	return Finding{NamespaceChanged, Error, "",
		fmt.Sprintf("release %s is installed in namespace %s, and this command is for %s", release, installed, asked),
		fmt.Sprintf("give the namespace %s, or none; a second install needs a name of its own, and its chart can keep this one with --release-name %s", installed, release)}
}

// RevisionElsewhere is the finding for a stored revision from the time before its release was moved.
func RevisionElsewhere(release, installed, stored string) Finding {
	return Finding{NamespaceChanged, Error, "",
		fmt.Sprintf("release %s is installed in namespace %s, and this revision was for %s", release, installed, stored),
		"choose a later revision, or apply that revision's source with -n " + installed}
}

// OtherReleaseName is the finding for a command under which a chart would see another name than at its install.
func OtherReleaseName(release, installed, asked string) Finding {
	return Finding{ReleaseNameChanged, Error, "",
		fmt.Sprintf("the chart of release %s is installed as %s, and this command would rename it and its objects to %s", release, installed, asked),
		fmt.Sprintf("give the release name %s, or none; a second install needs a --name of its own", installed)}
}

// Strays finds out that a release without a record runs in another namespace, or under another name for its chart.
// Labelled are live objects with its label.
func Strays(in facts.Input, labelled []*object.Object) Findings {
	missing, cause := in.Missing(), "release "+in.Release.Name+" has no record, and its objects are "
	for _, live := range labelled {
		ref := object.RefOf(live)
		isMoved := func(d facts.Desired) bool {
			return d.Ref == object.NewRef(ref.GroupKind(), in.Release.Namespace, ref.Name)
		}
		switch {
		case in.Snapshot.Live[ref] != nil, !in.HasWritten(live):
		case slices.ContainsFunc(missing, isMoved):
			return Findings{{NamespaceChanged, Error, ref.String(),
				fmt.Sprintf("%sin namespace %s; this command would install it again in %s", cause, ref.Namespace, in.Release.Namespace),
				"give -n " + ref.Namespace + ", or that namespace in the config"}}
		case hasOtherName(in, live):
			return Findings{{ReleaseNameChanged, Error, ref.String(), cause + "named otherwise; this command would install it again as " + in.Release.HelmName(),
				fmt.Sprintf("give -n %s --release-name %s as at the install, or those in the config", ref.Namespace, shellWord(cmp.Or(instanceOf(live), "NAME")))}}
		}
	}
	return nil
}

// instanceOf returns the release name that a chart has put into an object's labels, or "".
func instanceOf(o *object.Object) string {
	return cmp.Or(o.GetLabels()["app.kubernetes.io/instance"], o.GetLabels()["release"])
}

// hasOtherName reports whether a live object that the chart does not ship is from an install under another release name.
// Without a label that says so, it is if the chart names objects after the release, and none of those exists.
func hasOtherName(in facts.Input, live *object.Object) bool {
	name := in.Release.HelmName()
	isNamed := func(d facts.Desired) bool {
		return strings.Contains(d.Ref.Name, name) && !d.Ref.Is(object.Namespace, object.CRD)
	}
	exists := func(d facts.Desired) bool { return isNamed(d) && in.Snapshot.Live[d.Ref] != nil }
	switch {
	case in.Release.Chart == nil, instanceOf(live) == name:
		return false
	case instanceOf(live) != "" && slices.ContainsFunc(in.Desired, func(d facts.Desired) bool { return instanceOf(d.Object) == name }):
		return true
	}
	return slices.ContainsFunc(in.Desired, isNamed) && !slices.ContainsFunc(in.Desired, exists)
}
