package check

import (
	"github.com/staged-installer/installer/internal/planner/facts"
)

// advice is what findings recommend for a webhook that is, or may get, in trouble.
type advice struct {
	cycle, deadlock, exemption string
	// repair is the command that repairs the release, or "" if that is no advice.
	repair string
}

const armedByApply = "installer apply arms it once it answers"

// duringRepair never tells a repair to run itself.
var duringRepair = advice{
	cycle: "none; a repair breaks the cycle", deadlock: "none; a repair breaks the cycle", exemption: "none; a repair lifts that once it answers",
}

func adviceFor(f *facts.Facts) advice {
	repair := repairCommand(f)
	cures := advice{
		cycle: "if it ever deadlocks, run " + repair, deadlock: "installer apply breaks the cycle; to change nothing else, run " + repair,
		exemption: armedByApply, repair: repair,
	}
	if f.History.IsEmpty() {
		cures.deadlock, cures.exemption = repair, repair // An apply would take over what another tool has installed.
	}
	return cures
}

func (a advice) about(cause Cause) string {
	if cause.Cure == None || a.repair == "" {
		return cause.Fix
	}
	return a.repair + "\nor by hand: " + cause.Fix
}

func repairCommand(f *facts.Facts) string {
	if !f.History.IsEmpty() {
		return "installer repair " + f.Release.Name
	}
	if len(f.Release.Sources) == 0 {
		return "installer repair"
	}
	command := "installer repair"
	for _, source := range f.Release.Sources {
		command += " -f " + shellWord(source)
	}
	return command
}
