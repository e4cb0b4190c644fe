package object

import (
	"regexp"
	"strings"
)

// mention is a place where a text has the letters of a short secret, which may be chance.
type mention struct {
	before, secret, after string
	// isName means that an object's name has the same word.
	isName bool
}

var (
	plainWord   = regexp.MustCompile(`^([A-Z]?[a-z]+|[A-Z]+|[\d.]+[a-zA-Z]{0,2})$`)
	commonplace = regexp.MustCompile(`(?i)^(true|false|yes|no|on|off|\d{1,3}|.)$`)
	inWord      = regexp.MustCompile(`[A-Za-z0-9]`)
	// The parts of a name are joined by these signs, as in Secret/team/db-user.
	joinedBefore, joinedAfter = regexp.MustCompile(`[A-Za-z0-9][-./]$`), regexp.MustCompile(`^[-./][A-Za-z0-9]`)
)

// isDistinctive reports whether a short secret is neither a word nor an amount, as k9Zq is not.
func isDistinctive(secret string) bool { return len(secret) > 3 && !plainWord.MatchString(secret) }

// around returns up to n bytes on each side.
func (m mention) around(n int) (before, after string) {
	return m.before[max(len(m.before)-n, 0):], m.after[:min(len(m.after), n)]
}

func (m mention) isWord() bool {
	before, after := m.around(1)
	return !inWord.MatchString(before + after)
}

func (m mention) isJoined() bool {
	before, after := m.around(2)
	return joinedBefore.MatchString(before) || joinedAfter.MatchString(after)
}

// isCommonplace reports whether it is a switch, a count or a letter.
func (m mention) isCommonplace() bool { return commonplace.MatchString(m.secret) }

func (m mention) isPIN() bool {
	return len(m.secret) > 3 && strings.ContainsAny(m.secret, "0123456789") && !m.isJoined()
}

// isQuoted reports whether it is all that a pair of quotes holds.
func (m mention) isQuoted() bool {
	before, after := m.around(1)
	return before == after && strings.ContainsAny(before, `"'`) && m.secret != "true" && m.secret != "false"
}

// isInQuotation reports whether it is a part of a value, as the API server quotes one.
func (m mention) isInQuotation() bool {
	return strings.Count(m.before[strings.LastIndex(m.before, "\n")+1:], `"`)%2 == 1
}

// isInDenial reports whether a webhook or a policy has written it.
func (m mention) isInDenial() bool {
	return strings.Contains(m.before, "denied the request") || strings.Contains(m.before, "denied request")
}
