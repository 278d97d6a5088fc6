package plugin

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// shellVariables are set and unset by a shell itself.
var shellVariables = strings.Fields("_ PWD OLDPWD SHLVL")

// runVariables differ from one CI job or terminal to the next, and configure nothing.
// They are listed one by one, because their neighbours do configure providers:
// GITHUB_OWNER and GITHUB_TOKEN are defaults of the GitHub provider's arguments.
var runVariables = strings.Fields(`
	HOSTNAME INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID XDG_SESSION_ID
	SSH_CLIENT SSH_CONNECTION SSH_TTY TERM_SESSION_ID TMUX TMUX_PANE WINDOWID WT_SESSION

	GITHUB_ACTION GITHUB_ACTOR GITHUB_ACTOR_ID GITHUB_ENV GITHUB_HEAD_REF GITHUB_JOB
	GITHUB_OUTPUT GITHUB_PATH GITHUB_REF GITHUB_REF_NAME GITHUB_RUN_ATTEMPT GITHUB_RUN_ID
	GITHUB_RUN_NUMBER GITHUB_SHA GITHUB_STATE GITHUB_STEP_SUMMARY GITHUB_TRIGGERING_ACTOR
	GITHUB_WORKFLOW_REF GITHUB_WORKFLOW_SHA RUNNER_NAME RUNNER_TRACKING_ID
	ACTIONS_ID_TOKEN_REQUEST_TOKEN ACTIONS_ID_TOKEN_REQUEST_URL

	BUILD_DISPLAY_NAME BUILD_ID BUILD_NUMBER BUILD_TAG BUILD_URL EXECUTOR_NUMBER GIT_COMMIT
`)

// runPrefixes start GitLab's variables of the same sort.
var runPrefixes = strings.Fields("CI_COMMIT_ CI_CONCURRENT_ CI_JOB_ CI_MERGE_REQUEST_ CI_PIPELINE_ CI_RUNNER_")

// surroundings returns a digest of what a provider's schemas may depend on: its folder
// and its environment. Of a variable that only describes the run, it takes whether it
// is unset, empty or filled, which is what can turn an argument required or optional.
func surroundings(dir string, env []string) string {
	var relevant []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case slices.Contains(shellVariables, name):
		case value != "" && describesRun(name):
			relevant = append(relevant, name)
		default:
			relevant = append(relevant, entry)
		}
	}
	slices.Sort(relevant)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", dir, relevant)))
}

func describesRun(name string) bool {
	return slices.Contains(runVariables, name) ||
		slices.ContainsFunc(runPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
