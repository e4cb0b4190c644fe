package rollout

import (
	"context"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/state"
)

// daemonWarning tells a person what a daemon will make of their change.
func (p *pass) daemonWarning(ctx context.Context) check.Findings {
	name := p.result.Release
	finding := check.Finding{Severity: check.Warning, Object: "Secret/" + p.store.Namespace + "/" + state.ObjectName(name)}
	switch {
	case !p.record.Managed():
		return nil
	case p.record.Suspended():
		finding.Code, finding.Message = check.Suspended, "the release is suspended, so the daemon that manages it leaves it alone"
		finding.Fix = "once the daemon's config says what you want, resume with " + state.ResumeCommand(p.store.Namespace, name)
	case p.revision != 0 && p.store.HasLeader(ctx):
		finding.Code, finding.Message = check.ManagedByDaemon, "a daemon manages this release, and will revert whatever differs from its own config"
		finding.Fix = "change the daemon's config, or first set the annotation " + state.SuspendAnnotation + "=true on this record"
	default:
		return nil
	}
	return check.Findings{finding}
}
