package check

import (
	"fmt"
	"slices"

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

// instanceLabel is where charts put the name of their release.
const instanceLabel = "app.kubernetes.io/instance"

// Strays finds out that a release without a record runs in another namespace, or under another name for its chart.
// Labelled are live objects with its label.
func Strays(in facts.Input, labelled []*object.Object) Findings {
	missing := in.Missing()
	for _, live := range labelled {
		ref, instance := object.RefOf(live), live.GetLabels()[instanceLabel]
		if in.Snapshot.Live[ref] != nil || !in.HasWritten(live) {
			continue
		}
		isMoved := func(d facts.Desired) bool {
			return d.Ref == object.NewRef(ref.GroupKind(), in.Release.Namespace, ref.Name)
		}
		isRenamed := func(d facts.Desired) bool {
			return in.Release.Chart != nil && d.Object.GetLabels()[instanceLabel] == in.Release.HelmName() && instance != "" && instance != in.Release.HelmName()
		}
		switch cause := "release " + in.Release.Name + " has no record, and its objects are "; {
		case slices.ContainsFunc(missing, isMoved):
			return Findings{{NamespaceChanged, Error, ref.String(),
				fmt.Sprintf("%sin namespace %s; this command would install it again in %s", cause, ref.Namespace, in.Release.Namespace),
				"give the namespace, as with -n " + ref.Namespace}}
		case slices.ContainsFunc(missing, isRenamed):
			return Findings{{ReleaseNameChanged, Error, ref.String(),
				fmt.Sprintf("%snamed after %s; this command would install it again as %s", cause, instance, in.Release.HelmName()),
				fmt.Sprintf("give its place, as with -n %s --release-name %s", ref.Namespace, instance)}}
		}
	}
	return nil
}
