package rollout

import (
	"context"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/state"
)

// daemonWarning tells a person what a daemon will make of their change.
func (p *pass) daemonWarning(ctx context.Context) check.Findings {
	name, record := p.result.Release, p.preview.record
	secret := recordRef(p.store.Namespace, name)
	finding := check.Finding{Severity: check.Warning, Object: secret.String()}
	switch {
	case !record.Managed():
		return nil
	case record.Suspended():
		finding.Code = check.Suspended
		finding.Message = "the release is suspended, so the daemon that manages it leaves it alone"
		finding.Fix = "once the daemon's config says what you want, resume with " +
			state.ResumeCommand(p.store.Namespace, name)
	case p.recorder.Revision() != 0 && p.store.HasLeader(ctx):
		finding.Code = check.ManagedByDaemon
		finding.Message = "a daemon manages this release, and will revert whatever differs from its own config"
		finding.Fix = "change the daemon's config, or first set the annotation " + state.SuspendAnnotation +
			"=true on this record"
	default:
		return nil
	}
	return check.Findings{finding}
}
