package alert

import (
	"strings"

	"gatec/compiler"
	"gatec/sqlgen"
)

// DescribeFailure sums up a run's error for people who may not see the feed's rows. It repeats nothing of the error,
// which may name a key or, if an earlier release logged it, quote a row.
func DescribeFailure(feed *compiler.Feed, cause string) string {
	if strings.HasPrefix(cause, sqlgen.GuardError) {
		return "the run failed, because it would retire more rows than the guard allows"
	}
	if strings.HasPrefix(cause, sqlgen.HeldGuardError) {
		return "the run failed, because it would hold more rows than the guard allows"
	}
	for _, rule := range feed.Rules {
		if strings.HasPrefix(cause, "rule "+rule.Name+" fails ") {
			return "the run failed on rule " + rule.Name
		}
	}
	return "the run failed"
}
