package report

import (
	"io"
	"log/slog"
	"sync"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/object"
)

// Log writes JSON lines, without Secrets.
type Log struct {
	*slog.Logger
	// waits holds the last text of each open wait, which is logged only when it changes.
	waits sync.Map
}

// NewLog returns a log on a stream.
func NewLog(out io.Writer, redactor *object.Redactor) *Log {
	redact := func(_ []string, attribute slog.Attr) slog.Attr {
		if kind := attribute.Value.Kind(); attribute.Key != slog.LevelKey && (kind == slog.KindString || kind == slog.KindAny) {
			attribute.Value = slog.StringValue(Printable(redactor.Redact(attribute.Value.String())))
		}
		return attribute
	}
	return &Log{Logger: slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{ReplaceAttr: redact}))}
}

// Report logs one event.
func (l *Log) Report(event apply.Event) {
	key := event.Release + "/" + event.Subject
	log := l.With("release", event.Release, "stage", string(event.Stage))
	switch event.Kind {
	case apply.Done:
		log.Info(string(event.Action), "object", event.Subject, "reason", event.Text)
	case apply.Notice:
		log.Warn(event.Text)
	case apply.Waiting:
		if last, _ := l.waits.Swap(key, event.Text); last != event.Text {
			log.Info("waiting", "for", event.Subject, "reason", event.Text)
		}
	case apply.Awaited:
		l.waits.Delete(key)
	}
}
