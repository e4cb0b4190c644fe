package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/apply"
)

const (
	refresh = 200 * time.Millisecond
	// shortWait is how long a wait may last without being worth a line in a log.
	shortWait = time.Second
	// longWait is how long a wait must last before a log tells of it again, if its reason has changed.
	longWait = time.Minute
	// liveLines bounds the part of the terminal that is redrawn.
	liveLines = 8
)

// Progress shows events as they come: on a terminal with the open waits kept below, elsewhere as plain lines.
type Progress struct {
	printer *Printer

	mu     sync.Mutex
	named  bool
	done   []apply.Event
	waits  []*openWait
	logged map[lineKey]loggedWait
	// noticed holds the notices that were shown, since a pass that plans again finds the same things.
	noticed map[noticeKey]bool
	drawn   int
	stop    chan struct{}
	stopped chan struct{}
}

type openWait struct {
	apply.Event
	since time.Time
}

type noticeKey struct{ release, text string }

type waitKey struct{ release, subject string }

func keyOf(event apply.Event) waitKey { return waitKey{event.Release, event.Subject} }

// fault matches the reasons that waiting is unlikely to cure. A log tells of each at once, also in a wait that has had its line.
var fault = regexp.MustCompile(`crashed|\w+BackOff|Err[A-Z]\w+|\w+Error|InvalidImageName|not scheduled|no answer \([^)]*\)|failed calling|is not filled in`)

// lineKey is what a log has one line for.
type lineKey struct {
	waitKey
	fault string
}

type loggedWait struct {
	text string
	at   time.Time
}

// NewProgress starts showing progress. Call Close before anything else is printed.
func NewProgress(printer *Printer) *Progress {
	p := &Progress{
		printer: printer, logged: map[lineKey]loggedWait{}, noticed: map[noticeKey]bool{},
		stop: make(chan struct{}), stopped: make(chan struct{}),
	}
	go func() {
		defer close(p.stopped)
		ticker := time.NewTicker(refresh)
		defer ticker.Stop()
		for {
			select {
			case <-p.stop:
				return
			case now := <-ticker.C:
				p.mu.Lock()
				p.render(now)
				p.mu.Unlock()
			}
		}
	}()
	return p
}

// NameReleases chooses whether each line starts with its release.
func (p *Progress) NameReleases(named bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.named = named
}

// Report takes one event.
func (p *Progress) Report(event apply.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.waits, func(w *openWait) bool { return keyOf(w.Event) == keyOf(event) })
	switch {
	case event.Kind == apply.Notice && p.noticed[noticeKey{event.Release, event.Text}]:
	case event.Kind == apply.Notice:
		p.done, p.noticed[noticeKey{event.Release, event.Text}] = append(p.done, event), true
	case event.Kind == apply.Done:
		p.done = append(p.done, event)
	case event.Kind == apply.Waiting && at < 0:
		p.waits = append(p.waits, &openWait{Event: event, since: time.Now()})
	case event.Kind == apply.Waiting:
		p.waits[at].Event = event
	case at >= 0:
		p.waits = slices.Delete(p.waits, at, at+1)
	}
}

// Close prints what is left, and clears the live part. It may be called again.
func (p *Progress) Close() {
	select {
	case <-p.stop:
	default:
		close(p.stop)
	}
	<-p.stopped
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waits = nil
	p.render(time.Now())
}

func (p *Progress) render(now time.Time) {
	var out strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&out, "\x1b[%dA\x1b[J", p.drawn)
	}
	p.renderDone(&out)
	p.drawn = 0
	for _, w := range p.waits {
		waited := now.Sub(w.since)
		text := oneLine(p.printer.prose(fmt.Sprintf("%s (%s): %s", w.Subject, waited.Truncate(time.Second), w.Text)))
		key := lineKey{keyOf(w.Event), fault.FindString(w.Text)}
		switch last, isLogged := p.logged[key]; {
		case p.printer.terminal != nil && p.drawn < liveLines && waited >= refresh:
			line := fit(Printable(p.prefix(w.Event))+fmt.Sprintf("%-*s %-*s %s", stageWidth, w.Stage, verbWidth, "waiting", text), p.printer.width())
			out.WriteString(p.printer.paint(cyan, line) + "\n")
			p.drawn++
		case p.printer.terminal == nil && waited >= shortWait && (!isLogged || (last.text != w.Text && now.Sub(last.at) > longWait)):
			out.WriteString(p.line(w.Event, cell{cyan, "waiting"}, text))
			p.logged[key] = loggedWait{w.Text, now}
		}
	}
	if out.Len() > 0 {
		p.printer.write(out.String())
	}
}

func (p *Progress) renderDone(out *strings.Builder) {
	for len(p.done) > 0 {
		first := p.done[0]
		var changes []apply.Change
		for len(p.done) > 0 && p.done[0].Kind == apply.Done && p.done[0].Release == first.Release {
			changes = append(changes, apply.Change{Stage: p.done[0].Stage, Action: p.done[0].Action, Object: p.done[0].Subject, Reason: p.done[0].Text})
			p.done = p.done[1:]
		}
		for _, change := range fold(changes) {
			text := Printable(change.Object) + "  " + p.printer.paint(faint, p.printer.prose(change.Reason))
			out.WriteString(p.line(apply.Event{Release: first.Release, Stage: change.Stage}, cell{styleOf(change.Action), string(change.Action)}, text))
		}
		if first.Kind == apply.Notice {
			out.WriteString(p.line(first, cell{yellow, "note"}, indented(p.printer.prose(first.Text), "    ")))
			p.done = p.done[1:]
		}
	}
}

const stageWidth, verbWidth = 12, 8

func (p *Progress) line(event apply.Event, verb cell, text string) string {
	return fmt.Sprintf("%s%-*s %s %s\n", p.prefix(event), stageWidth, event.Stage, p.printer.paint(verb.style, fmt.Sprintf("%-*s", verbWidth, verb.text)), text)
}

func (p *Progress) prefix(event apply.Event) string {
	if !p.named || event.Release == "" {
		return ""
	}
	return "[" + event.Release + "] "
}
