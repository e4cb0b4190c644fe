package main

import (
	"context"
	"net"
	"net/url"
	"os"

	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/rollout"
)

func (a *app) addConnectionFlags(flags *pflag.FlagSet) {
	a.connection.CacheDir = nil // Discovery is never cached.
	kubectl := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	a.connection.AddFlags(kubectl)
	kubectl.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = flag.Name != "kubeconfig" && flag.Name != "context" && flag.Name != "namespace"
		if flag.Hidden {
			a.loginFlags = append(a.loginFlags, flag.Name)
		}
	})
	kubectl.Lookup("namespace").Usage = "namespace of the release, for objects that name none (default: the one that it is installed in)"
	kubectl.Lookup("kubeconfig").Usage = "kubeconfig file; kubectl's other connection flags, such as --as and --server, work too"
	flags.AddFlagSet(kubectl)
}

// connect prepares an installer for the chosen cluster. It sends no request.
func (a *app) connect() (*rollout.Installer, error) {
	config, err := a.connection.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) || (err == nil && config.Host == clientcmd.ClusterDefaults.Server && *a.connection.APIServer == "") {
		return nil, badInput("no cluster is configured; set KUBECONFIG, or give --kubeconfig or --context")
	} else if err != nil {
		return nil, badInput("kubeconfig: %w", err)
	}
	if address, err := url.Parse(config.Host); err == nil && address.User != nil {
		a.redactor.LearnText(address.User.String())
	}
	config.UserAgent = "staged-installer/" + version()
	config.WarningHandlerWithContext = a
	client, err := cluster.New(config)
	if err != nil {
		return nil, badInput("kubeconfig: %w", err)
	}
	client.Inside = config.Host == "https://"+net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	client.Trouble = func(err error) {
		event := apply.Event{Kind: apply.Awaited, Subject: "the API server"}
		if err != nil {
			event.Kind, event.Text = apply.Waiting, err.Error()
		}
		a.report(event)
	}
	return &rollout.Installer{Client: client, Report: a.report, Redactor: a.redactor, Passes: &a.passes}, nil
}

// HandleWarningHeaderWithContext shows each of the API server's warnings once.
func (a *app) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if probe.IsProbing(ctx) {
		return
	}
	if _, seen := a.warned.LoadOrStore(text, true); !seen {
		a.notice("the API server warns: " + text)
	}
}
