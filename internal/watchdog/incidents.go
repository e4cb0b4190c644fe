package watchdog

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/object"
)

// incident is a server from the round that finds it in trouble to the one that does not.
type incident struct {
	server doctor.ProbedServer
	// due is when a repair is next tried.
	due    time.Time
	curing bool
	// failures counts the repairs that did not help. Said is the last thing that people were told.
	failures int
	said     string
}

// longestBackOff bounds the time between two repairs that fail.
const longestBackOff = 30 * time.Minute

// note opens and closes incidents, and returns the servers whose repair is due.
func (w *Watchdog) note(round doctor.Round) (due []doctor.ProbedServer) {
	troubled := map[object.Ref]bool{}
	for _, server := range round.Servers {
		if server.Trouble == "" {
			continue
		}
		troubled[server.Service] = true
		open := w.incidents[server.Service]
		if open == nil {
			open = &incident{due: round.Time.Add(w.After)}
			w.incidents[server.Service] = open
			w.metrics.outages.WithLabelValues(server.Service.String()).Inc()
			w.tell(server, corev1.EventTypeWarning, "ServerDown", server.Trouble)
		}
		open.server = server
		if !open.curing && !round.Time.Before(open.due) {
			open.curing, due = true, append(due, server)
		}
	}
	for service, open := range w.incidents {
		if !troubled[service] && !open.curing {
			delete(w.incidents, service)
			w.log.Info("the trouble is over", "server", service.String())
		}
	}
	return due
}

// conclude tells how a repair has ended, and sets the time of the next try.
func (w *Watchdog) conclude(ended outcome) {
	open := w.incidents[ended.service]
	pause := max(w.After, w.Interval)
	if ended.result == failed {
		open.failures++
		pause = min(pause<<min(open.failures, 10), max(longestBackOff, pause))
	}
	open.curing, open.due = false, cmp.Or(ended.until, time.Now().Add(pause))
	if ended.result == repaired || ended.result == failed {
		w.metrics.repairs.WithLabelValues(ended.service.String(), string(ended.result)).Inc()
	} else if ended.result == "" || ended.message == open.said {
		return
	}
	open.said = ended.message
	w.tell(open.server, ended.result.eventType(), ended.result.reason(), ended.message)
}
