package rollout_test

import (
	"slices"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/rbac"
)

// leastRules returns what installer rbac prints for a release.
func (e *env) leastRules(documents ...string) (rules []rbacv1.PolicyRule) {
	needs := rbac.NewNeeds(e.Name)
	needs.Add(e.request(documents...).Release, false)
	roles, err := needs.Roles(e.Name, "installer")
	e.Check(err)
	for _, o := range roles {
		role, err := object.As[rbacv1.Role](o.Object)
		e.Check(err)
		rules = append(rules, role.Rules...)
	}
	return rules
}

func without(rules []rbacv1.PolicyRule, verb, resource string) []rbacv1.PolicyRule {
	rules = slices.Clone(rules)
	for i, rule := range rules {
		if rule.Resources[0] == resource {
			rules[i].Verbs = slices.DeleteFunc(slices.Clone(rule.Verbs), func(granted string) bool { return granted == verb })
		}
	}
	return slices.DeleteFunc(rules, func(rule rbacv1.PolicyRule) bool { return len(rule.Verbs) == 0 })
}

func hooksThatNeedRights(version int) []string {
	return append(account("pre-install,pre-upgrade,pre-delete", "", "nodes"), settings(version),
		jobAs("runner", "job", "pre-install,pre-upgrade,pre-delete", succeeded),
		hook("v1", "Pod", "pod", "post-delete", "", podSpec("default")),
		hook("v1", "LimitRange", "replaced", "post-install,post-upgrade", "", "spec: {limits: []}"))
}

func TestLeastRolesRunEveryHook(t *testing.T) {
	e := beginWithJobs(t)
	e.user = e.User("least", e.leastRules(hooksThatNeedRights(1)...)...)
	e.starts(e.applying(hooksThatNeedRights(1)...), "job")
	e.jobs.script("job", func() bool { return false })
	e.fails(e.applying(hooksThatNeedRights(2)...), podLog)
	e.jobs.script("job", nil)
	e.starts(e.applying(hooksThatNeedRights(2)...), "job", "job")
	e.starts(e.uninstalling, "job", "pod")
}

func TestRightsThatHooksLackStopTheRunBeforeAnyWrite(t *testing.T) {
	e := beginWithJobs(t)
	e.starts(e.applying(hooksThatNeedRights(1)...), "job")
	rules := e.leastRules(hooksThatNeedRights(1)...)
	for verb, resource := range map[string]string{"create": "jobs", "escalate": "clusterroles", "bind": "clusterroles", "delete": "limitranges"} {
		rules = without(rules, verb, resource)
	}
	e.user = e.User("lacking", rules...)
	upgrade := e.applying(hooksThatNeedRights(2)...)
	e.fails(upgrade, "create jobs.batch", "escalate clusterroles", "bind clusterroles", "delete limitranges")
	if o := e.run(upgrade); len(o.writes) > 0 {
		t.Errorf("it has written %q", o.writes)
	}
}
