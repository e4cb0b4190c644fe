package check

import "fmt"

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
