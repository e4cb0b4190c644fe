package report

import (
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/object"
)

// loggedWaitAfter is how long a wait lasts before the daemon's log tells of it.
const loggedWaitAfter = 10 * time.Second

// Log writes JSON lines, without Secrets.
type Log struct {
	*slog.Logger

	mu    sync.Mutex
	waits map[waitKey]*timedWait
}

type timedWait struct {
	apply.Event
	timer *time.Timer
}

// NewLog returns a log on a stream.
func NewLog(out io.Writer, redactor *object.Redactor) *Log {
	redact := func(_ []string, attribute slog.Attr) slog.Attr {
		if kind := attribute.Value.Kind(); attribute.Key != slog.LevelKey && (kind == slog.KindString || kind == slog.KindAny) {
			attribute.Value = slog.StringValue(Printable(redactor.Redact(attribute.Value.String())))
		}
		return attribute
	}
	return &Log{Logger: slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{ReplaceAttr: redact})), waits: map[waitKey]*timedWait{}}
}

// Report logs notices and long waits. The steps are in the one line that ends a pass.
func (l *Log) Report(event apply.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch wait := l.waits[keyOf(event)]; {
	case event.Kind == apply.Notice:
		l.Warn(event.Text, "release", event.Release, "stage", string(event.Stage))
	case event.Kind == apply.Waiting && wait == nil:
		wait = &timedWait{Event: event}
		wait.timer, l.waits[keyOf(event)] = time.AfterFunc(loggedWaitAfter, func() { l.logWait(wait) }), wait
	case event.Kind == apply.Waiting:
		wait.Event = event
	case event.Kind == apply.Awaited && wait != nil:
		wait.timer.Stop()
		delete(l.waits, keyOf(event))
	}
}

func (l *Log) logWait(wait *timedWait) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Info("waiting", "release", wait.Release, "stage", string(wait.Stage), "for", wait.Subject, "reason", wait.Text)
}
