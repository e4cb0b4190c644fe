package object

import "strings"

// WhyNotGone says what holds up an object's deletion.
func WhyNotGone(live *Object) string {
	var holds []string
	if finalizers := live.GetFinalizers(); len(finalizers) > 0 {
		holds = append(holds, "finalizer "+strings.Join(finalizers, ", "))
	}
	if KindOf(live) == Namespace {
		for _, condition := range Maps(live.Object, "status", "conditions") {
			if String(condition, "status") == "True" {
				holds = append(holds, String(condition, "message"))
			}
		}
	}
	if len(holds) == 0 {
		return "it is being deleted"
	}
	return "it is being deleted, held by " + strings.Join(holds, "; ")
}
