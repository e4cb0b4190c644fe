package watchdog

import (
	"io"
	"testing"
	"time"

	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
)

func TestFailedRepairsAreTriedLessAndLessOften(t *testing.T) {
	redactor, service := &object.Redactor{}, object.NewRef(object.Service, "a", "hook")
	w := New(doctor.Search{Installer: &rollout.Installer{Redactor: redactor}}, report.NewLog(io.Discard, redactor), Settings{Interval: 30 * time.Second, After: time.Minute})
	isDue := func(at time.Time, trouble string) bool {
		return len(w.note(doctor.Round{Time: at, Servers: []doctor.ProbedServer{{Service: service, Trouble: trouble}}})) > 0
	}
	start := time.Now()
	if isDue(start, "down") || isDue(start.Add(59*time.Second), "down") || !isDue(start.Add(time.Minute), "down") || isDue(start.Add(time.Hour), "down") {
		t.Fatal("want one repair, once a minute has passed")
	}
	for _, minutes := range []time.Duration{2, 4, 8, 16, 30, 30} {
		before := time.Now()
		w.conclude(outcome{service: service, result: failed, message: "no"})
		if isDue(before.Add(minutes*time.Minute-time.Second), "down") || !isDue(time.Now().Add(minutes*time.Minute), "down") {
			t.Fatalf("want the next try after %d minutes", minutes)
		}
	}
	w.conclude(outcome{service: service, result: repaired})
	if isDue(start, "") || isDue(start, "down") || !isDue(start.Add(time.Minute), "down") {
		t.Error("a new outage should start afresh")
	}
}
