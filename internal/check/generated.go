package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// UnclearValue is the finding for a place whose new value may be taking over from one that is in use.
func UnclearValue(ref object.Ref, place, why string) Finding {
	return Finding{GeneratedValueUnclear, Error, ref.String(), place + ": " + why,
		"to keep the value in use, set it in the chart's values or put it into that key by hand; for a new one, add --regenerate " + shellWord(place)}
}

// OlderValue is the finding for a rollback to a revision that had another generated value.
func OlderValue(place string) Finding {
	return Finding{GeneratedValueUnclear, Error, "", place + ": its generated value has changed since that revision, and would change back",
		"to keep the value in use, apply that revision's chart and values; to have the older one, add --skip-check " + string(GeneratedValueUnclear)}
}

// ValueInIdleHook is the finding for --regenerate of a key in a hook that the run does not write.
func ValueInIdleHook(key object.Key) Finding {
	return Finding{GeneratedValueUnclear, Error, key.Object.String(), "--regenerate renews the value in " + key.String() + " of a hook that this run does not write",
		"put a new value into that key by hand and apply without --regenerate; an upgrade hook is also written when the chart or a value changes"}
}

// ValueInIgnoredKey is the finding for --regenerate of a key that the config ignores.
func ValueInIgnoredKey(key object.Key) Finding {
	return Finding{GeneratedValueUnclear, Error, key.Object.String(), "--regenerate renews the value in " + key.String() + ", which the config lists under ignore",
		"take it off that list for this run, or put a new value into that key by hand and apply without --regenerate"}
}

// InstallOnlyValue is the finding for a leaf that a chart fills at an install, and drops or overwrites at an upgrade.
func InstallOnlyValue(ref object.Ref, path string) Finding {
	return lostValue(ref, path, "the chart draws %s only at an install, and this run would lose the value in use")
}

// ReplacedValue is that finding where the chart does not render as an install, so that nothing tells who wants the change.
func ReplacedValue(ref object.Ref, path string) Finding {
	return lostValue(ref, path, "this run would lose the value of %s, which the chart may draw only at an install")
}

// UnfilledKey is the finding for a key that the cluster lacks, as after a delete or a rename, and that only an install would fill.
func UnfilledKey(key object.Key) Finding {
	return Finding{GeneratedValueUnclear, Error, key.Object.String(),
		key.String() + " is missing; the chart fills it only at an install, and this run would write the object without that value",
		"put the value into that key by hand, or bring it back: apply or roll back to the chart and values that last wrote it; " +
			"to go on without it, add --skip-check " + string(GeneratedValueUnclear)}
}

func lostValue(ref object.Ref, path, format string) Finding {
	place, way := strings.TrimPrefix(path, "."), "set it with a patch"
	if field, key, _ := strings.Cut(place, "."); ref.HasKeys() && slices.Contains(object.DataFields, field) {
		way = fmt.Sprintf("list /%s/%s under ignore", field, key)
	}
	return Finding{GeneratedValueUnclear, Error, ref.String(), fmt.Sprintf(format, place),
		fmt.Sprintf("to keep it, %s in the config, or give it as a value that the chart reads at an upgrade; to let it go, add --skip-check %s", way, GeneratedValueUnclear)}
}
