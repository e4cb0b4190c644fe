// Package daemon decides when to run a pass, and serves probes and metrics.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	eventrecord "k8s.io/client-go/tools/record"

	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
)

// Settings are fixed for the life of a daemon.
type Settings struct {
	Listen   string
	Interval time.Duration
	// Defaults steer the passes over a stored revision.
	Defaults rollout.ApplyRequest
	// Paths are the files that the command line names.
	Paths []string
	// Load reads the config and its sources.
	Load func(context.Context) Config
}

// Config is one reading of the config.
type Config struct {
	Releases []Wanted
	// Paths are the local files and folders that it came from.
	Paths []string
	// Err means that not even the releases' names are known.
	Err error
}

// Wanted is one release of the config. With Err, its request has only a name and dependencies.
type Wanted struct {
	Request rollout.ApplyRequest
	// Overrides is the release's entry in the config, less its sources.
	Overrides map[string]any
	Err       error
	// packed holds a chart's objects, which the request then lacks.
	packed []byte
}

// Daemon keeps releases as the config says.
type Daemon struct {
	Settings
	installer *rollout.Installer
	store     *state.Store
	log       *report.Log
	recorder  eventrecord.EventRecorder
	metrics   *metrics
	started   time.Time
	leading   atomic.Bool
	running   sync.WaitGroup

	mu      sync.Mutex
	workers map[string]*worker
	// configErr is why the config cannot be used, or nil.
	configErr error
}

// New returns a daemon that is not yet running.
func New(installer *rollout.Installer, log *report.Log, settings Settings) *Daemon {
	return &Daemon{
		Settings: settings, installer: installer, log: log, metrics: newMetrics(), started: time.Now(),
		store:   state.NewStore(installer.Client, settings.Defaults.StateNamespace, "staged-installer-daemon"),
		workers: map[string]*worker{}, configErr: errors.New("the config has not been read yet"),
	}
}

// Run returns once ctx has ended, every pass has cleaned up, and the leadership is given up.
func (d *Daemon) Run(ctx context.Context) error {
	stop, err := report.Serve(ctx, d.Listen, d.log, d.metrics.registry, func() error {
		if err := d.notReady(); err != nil {
			return errors.New(d.installer.Redactor.Redact(err.Error()))
		}
		return nil
	})
	if err != nil {
		return err
	}
	defer stop()

	files, err := newFileWatcher()
	if err != nil {
		return fmt.Errorf("watching files: %w", err)
	}
	defer files.close()
	d.startRecorder(ctx)
	electing, resign := context.WithCancel(context.WithoutCancel(ctx))
	var election sync.WaitGroup
	election.Go(func() { d.elect(electing) })
	d.followConfig(ctx, files)
	d.running.Wait()
	resign()
	election.Wait()
	d.log.Info("stopped")
	return nil
}

// followConfig reads the config on each change of a file and at each interval. A failed read is retried sooner.
func (d *Daemon) followConfig(ctx context.Context, files *fileWatcher) {
	files.watch(d.Paths)
	settler := &settler{
		read:    func(ctx context.Context) (Config, bool) { return d.read(ctx, files) },
		records: d.store.Records, stored: d.storedRelease, beingWritten: beingWritten, changed: files.changed,
		waiting: func(cause string) { d.log.Info("a change is held back until it is complete", "reason", cause) },
		stalled: func() { d.enforceStoredMeanwhile(ctx, errChanging) },
	}
	for retry := firstRetry; ctx.Err() == nil; {
		config, current := d.read(ctx, files)
		if !current {
			continue
		}
		// What changed before its folder was watched would be missed.
		grew := files.watch(config.Paths)
		config, again, unsettled := settler.settle(ctx, config)
		pause := wait.Jitter(d.Interval, 0.1)
		if files.watch(config.Paths) || grew || again {
			pause = 0
		}
		if d.distribute(ctx, config) && !unsettled {
			retry = firstRetry
		} else {
			pause, retry = min(pause, 5*retry), min(2*retry, longestRetry)
		}
		select {
		case <-ctx.Done():
		case <-files.changed:
		case <-time.After(pause):
		}
	}
}

func (d *Daemon) storedRelease(ctx context.Context, rec *state.Record) (record.Release, error) {
	return state.Get[record.Release](ctx, d.store, rec.Name, rec.Latest().Content)
}

// slowRead is how long a starting daemon waits for its sources before it enforces what is stored.
const slowRead = 10 * time.Second

// read loads the config, unless a file changes meanwhile. A source that hangs must not hold up healing.
func (d *Daemon) read(ctx context.Context, files *fileWatcher) (config Config, current bool) {
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	loaded := make(chan Config, 1)
	go func() { loaded <- d.withCharts(reading, d.Load(reading)) }()
	for slow := time.After(slowRead); ; {
		select {
		case config = <-loaded:
			return config, true
		case <-files.changed:
			cancel()
			<-loaded
			return Config{}, false
		case <-slow:
			d.enforceStoredMeanwhile(ctx, errors.New("the sources are slow to answer"))
		}
	}
}

// withCharts adds the objects of charts, for what they drop and what they share. Each pass renders again, and reports errors.
func (d *Daemon) withCharts(ctx context.Context, config Config) Config {
	for n, wanted := range config.Releases {
		if wanted.Err == nil {
			wanted.Request.Request, _ = d.installer.Reader().Rendered(ctx, wanted.Request.Request, wanted.Request.Options.Adopt)
			config.Releases[n] = wanted.pack()
		}
	}
	return config
}

// enforceStoredMeanwhile gives a daemon that has just started its stored revisions to heal.
func (d *Daemon) enforceStoredMeanwhile(ctx context.Context, cause error) {
	if len(d.allWorkers()) == 0 {
		d.distribute(ctx, Config{Err: cause})
	}
}

// distribute hands each release to its worker, and reports whether the whole config could be read.
func (d *Daemon) distribute(ctx context.Context, config Config) bool {
	if ctx.Err() != nil {
		return false
	}
	problem := config.Err
	var requests []rollout.ApplyRequest
	for _, wanted := range config.Releases {
		if wanted.Err != nil {
			problem = errors.Join(problem, fmt.Errorf("release %s: %w", wanted.Request.Release.Name, wanted.Err))
		}
		if other := wanted.Request.StateNamespace; other != d.store.Namespace {
			config.Err = fmt.Errorf("stateNamespace is %s, and the daemon started with %s; restart it", other, d.store.Namespace)
			problem = config.Err
		}
		request := wanted.Request
		request.Release = wanted.release()
		requests = append(requests, request)
	}
	if err := rollout.Collisions(requests); err != nil {
		problem, config.Err = errors.Join(problem, err), err
	}
	d.setProblem(problem)
	records, err := d.store.Records(ctx)
	if err != nil {
		d.log.Error("cannot read the records", "error", err)
		return false
	}
	if config.Err != nil {
		config.Releases = nil
		for _, rec := range records {
			if rec.Managed() {
				request := d.Defaults
				request.Release.Name, request.Release.DependsOn = rec.Name, rec.DependsOn
				config.Releases = append(config.Releases, Wanted{Request: request, Err: config.Err})
			}
		}
	}
	introduce(config.Releases)
	d.assign(ctx, config.Releases)
	if config.Err == nil {
		d.dismissUnlisted(ctx, records)
		d.forgetUnwanted(ctx, records)
	}
	return problem == nil
}

func (d *Daemon) setProblem(problem error) {
	d.mu.Lock()
	changed := fmt.Sprint(problem) != fmt.Sprint(d.configErr)
	d.configErr = problem
	d.mu.Unlock()
	d.metrics.configValid.Set(number(problem == nil))
	if changed && problem != nil {
		d.log.Error("the config cannot be used; the last good revision stays in force", "error", problem)
		d.event("", corev1.EventTypeWarning, "ConfigInvalid", "the last good revision stays in force: "+problem.Error())
	}
}

// assign starts, updates and stops workers, so that there is one for each release.
func (d *Daemon) assign(ctx context.Context, releases []Wanted) {
	d.mu.Lock()
	defer d.mu.Unlock()
	stale := maps.Clone(d.workers)
	for _, wanted := range releases {
		name := wanted.Request.Release.Name
		delete(stale, name)
		if d.workers[name] == nil {
			d.workers[name] = d.startWorker(ctx, name, (*worker).reconcileAndTell)
		}
		d.workers[name].want(wanted)
	}
	for name, w := range stale {
		w.stop(errors.New("the release was taken out of the config"))
		delete(d.workers, name)
		d.metrics.forget(name)
	}
}

// dismissUnlisted gives up the releases that were taken out of the config. They stay installed.
func (d *Daemon) dismissUnlisted(ctx context.Context, records map[string]*state.Record) {
	for name, rec := range records {
		if rec.Managed() && d.worker(name) == nil {
			d.log.Warn("the release is installed, and no longer in the config; to remove it, run installer uninstall", "release", name)
			if err := d.store.Annotate(ctx, name, state.DaemonAnnotation, nil); err != nil {
				d.log.Error("cannot give the release up", "release", name, "error", err)
			}
		}
	}
}

func (d *Daemon) worker(name string) *worker {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.workers[name]
}

func (d *Daemon) allWorkers() []*worker {
	d.mu.Lock()
	defer d.mu.Unlock()
	var workers []*worker
	for _, name := range slices.Sorted(maps.Keys(d.workers)) {
		workers = append(workers, d.workers[name])
	}
	return workers
}
