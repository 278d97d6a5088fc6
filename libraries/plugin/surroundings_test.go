package plugin

import (
	"strings"
	"testing"
)

func TestWhichEnvironmentsShareCachedSchemas(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		share bool
	}{
		{"A=1 B=2", "B=2 A=1", true},
		{"A=1", "A=1 SHLVL=2 _=/bin/engine", true},
		{"GITHUB_RUN_ID=1 CI_JOB_ID=1", "GITHUB_RUN_ID=2 CI_JOB_ID=2", true},
		{"ACTIONS_ID_TOKEN_REQUEST_TOKEN=x", "ACTIONS_ID_TOKEN_REQUEST_TOKEN=y", true},
		{"CI_JOB_TOKEN=x", "", false},
		{"CI_JOB_TOKEN=x", "CI_JOB_TOKEN=", false},
		{"GITHUB_OWNER=a", "GITHUB_OWNER=b", false},
		{"AWS_REGION=a", "AWS_REGION=b", false},
	} {
		if got := surroundings(".", strings.Fields(c.a)) == surroundings(".", strings.Fields(c.b)); got != c.share {
			t.Errorf("%q and %q: shared = %t", c.a, c.b, got)
		}
	}
}
