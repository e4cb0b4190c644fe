package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/source"
)

// inputFlags say where a release comes from.
type inputFlags struct {
	sources []string
	name    string
}

func (a *app) addInputFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&a.input.sources, "filename", "f", nil, "file, folder, URL, or - for stdin; repeatable")
	flags.StringVar(&a.input.name, "name", "", "name of the release")
}

// addPassFlags adds the flags that change what a pass does, and so also what plan shows.
func (a *app) addPassFlags(command *cobra.Command) {
	flags, options := command.Flags(), &a.request.Options
	options.Strategy = plan.InPlace
	flags.Var((*strategyFlag)(&options.Strategy), "strategy", "how to upgrade: in-place or replace")
	flags.BoolVar(&options.Force, "force", false, "with --strategy replace, replace an unchanged revision too")
	flags.BoolVar(&options.Adopt, "adopt", false, "take over another tool's install even if that changes its settings")
	flags.BoolVar(&options.CreateNamespace, "create-namespace", false, "create namespaces that the release uses and does not ship")
	flags.BoolVar(&options.AllowMassPrune, "allow-mass-prune", false, "allow a prune of more than half of the release")
	flags.BoolVar(&options.MigrateStorage, "migrate-storage", false, "rewrite objects that are stored in a CRD version which the release drops")
}

type strategyFlag plan.Strategy

func (s *strategyFlag) String() string { return string(*s) }
func (s *strategyFlag) Type() string   { return "strategy" }

func (s *strategyFlag) Set(value string) error {
	if strategy := plan.Strategy(value); strategy != plan.InPlace && strategy != plan.Replacing {
		return errors.New("use in-place or replace")
	}
	*s = strategyFlag(value)
	return nil
}

func checkName(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return badInput("release name %q must be up to 63 lower-case letters, digits and dashes", name)
	}
	return nil
}

// withRelease runs a command on a release that is known by its name alone.
func (a *app) withRelease(name string, run func(*apply.Installer, apply.Request) error) error {
	if err := checkName(name); err != nil {
		return err
	}
	installer, err := a.connect()
	if err != nil {
		return err
	}
	request := a.request
	request.Release.Name = name
	return run(installer, request)
}

// load reads the release that the flags describe.
func (a *app) load(ctx context.Context, needsName bool) (apply.Request, error) {
	request := a.request
	switch {
	case len(a.input.sources) == 0:
		return request, badInput("give the release's source with -f")
	case a.input.name == "" && needsName:
		return request, badInput("give the release a name with --name, so that two releases never prune each other")
	case request.Options.Force && request.Options.Strategy != plan.Replacing:
		return request, badInput("--force only has a meaning with --strategy replace")
	case a.input.name != "":
		if err := checkName(a.input.name); err != nil {
			return request, err
		}
	}
	timeout := cmp.Or(request.Timeout, apply.DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no complete answer within %s", timeout))
	defer cancel()
	decoded, err := (&source.Loader{Stdin: a.stdin}).Load(ctx, a.input.sources)
	if errors.Is(err, source.ErrUnavailable) {
		return request, err
	} else if err != nil {
		return request, exitError{exitBadInput, err}
	}
	for _, notice := range decoded.Notices {
		a.notice(notice)
	}
	namespace, _, _ := a.connection.ToRawKubeConfigLoader().Namespace()
	request.Release = plan.Release{Name: a.input.name, Namespace: cmp.Or(*a.connection.Namespace, namespace, "default"), Documents: decoded.Documents}
	for _, ref := range a.input.sources {
		request.Release.Sources = append(request.Release.Sources, source.Name(ref))
	}
	return request, nil
}
