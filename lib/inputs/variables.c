#include "inputs/variables.h"

#include "base/strings.h"
#include "map/fact.h"

#include <string.h>

/* These differ from one run or shell to the next, or pytest sets them itself. */
static gboolean is_volatile(const char *name)
{
	return g_strv_contains(TIA_STRV("COV_CORE_BRANCH", "COV_CORE_CONFIG", "COV_CORE_CONTEXT",
					"COV_CORE_DATAFILE", "COV_CORE_SOURCE", "GIT_TIA_BYTECODE",
					"GIT_TIA_DATADIR", "OLDPWD", "PWD", "PYTEST_CURRENT_TEST",
					"PYTEST_VERSION", "PYTEST_XDIST_TESTRUNUID",
					"PYTEST_XDIST_WORKER", "PYTEST_XDIST_WORKER_COUNT", "SHLVL",
					"_"),
			       name);
}

/*
 * These differ between terminals or CI jobs. Code that reads all variables does not depend on them.
 */
static gboolean is_incidental(const char *name)
{
	static const char names[] =
		/* Shells, terminals and desktops. */
		" COLUMNS DBUS_SESSION_BUS_ADDRESS GNOME_TERMINAL_SCREEN GNOME_TERMINAL_SERVICE"
		" HOSTNAME HYPERFINE_ITERATION HYPERFINE_RANDOMIZED_ENVIRONMENT_OFFSET "
		"INVOCATION_ID"
		" ITERM_SESSION_ID JOURNAL_STREAM KITTY_PID KITTY_WINDOW_ID KONSOLE_DBUS_SESSION "
		"LINES"
		" SESSION_MANAGER SSH_AGENT_PID SSH_AUTH_SOCK SSH_CLIENT SSH_CONNECTION SSH_TTY"
		" SYSTEMD_EXEC_PID TERM_SESSION_ID TMUX TMUX_PANE VSCODE_GIT_IPC_HANDLE"
		" VSCODE_IPC_HOOK_CLI VSCODE_PID WINDOWID WT_SESSION XDG_SESSION_ID"
		/* GitHub Actions. */
		" ACTIONS_CACHE_URL ACTIONS_ID_TOKEN_REQUEST_TOKEN ACTIONS_ID_TOKEN_REQUEST_URL"
		" ACTIONS_ORCHESTRATION_ID ACTIONS_RESULTS_URL ACTIONS_RUNTIME_TOKEN"
		" ACTIONS_RUNTIME_URL GITHUB_ACTION GITHUB_ACTION_PATH GITHUB_ACTION_REF"
		" GITHUB_ACTION_REPOSITORY GITHUB_ACTOR GITHUB_ACTOR_ID GITHUB_BASE_REF GITHUB_ENV"
		" GITHUB_EVENT_NAME GITHUB_EVENT_PATH GITHUB_HEAD_REF GITHUB_JOB GITHUB_OUTPUT"
		" GITHUB_PATH GITHUB_REF GITHUB_REF_NAME GITHUB_REF_PROTECTED GITHUB_REF_TYPE"
		" GITHUB_RUN_ATTEMPT GITHUB_RUN_ID GITHUB_RUN_NUMBER GITHUB_SHA GITHUB_STATE"
		" GITHUB_STEP_SUMMARY GITHUB_TRIGGERING_ACTOR GITHUB_WORKFLOW GITHUB_WORKFLOW_REF"
		" GITHUB_WORKFLOW_SHA ImageVersion RUNNER_NAME RUNNER_TEMP RUNNER_TRACKING_ID"
		/* GitLab CI. */
		" CI_COMMIT_AUTHOR CI_COMMIT_BEFORE_SHA CI_COMMIT_BRANCH CI_COMMIT_DESCRIPTION"
		" CI_COMMIT_MESSAGE CI_COMMIT_REF_NAME CI_COMMIT_REF_PROTECTED CI_COMMIT_REF_SLUG"
		" CI_COMMIT_SHA CI_COMMIT_SHORT_SHA CI_COMMIT_TIMESTAMP CI_COMMIT_TITLE"
		" CI_CONCURRENT_ID CI_CONCURRENT_PROJECT_ID CI_DEPENDENCY_PROXY_PASSWORD"
		" CI_JOB_GROUP_NAME CI_JOB_ID CI_JOB_NAME CI_JOB_NAME_SLUG CI_JOB_STAGE"
		" CI_JOB_STARTED_AT CI_JOB_TOKEN CI_JOB_URL CI_MERGE_REQUEST_APPROVED"
		" CI_MERGE_REQUEST_ASSIGNEES CI_MERGE_REQUEST_DESCRIPTION"
		" CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED CI_MERGE_REQUEST_DIFF_BASE_SHA"
		" CI_MERGE_REQUEST_DIFF_ID CI_MERGE_REQUEST_DRAFT CI_MERGE_REQUEST_EVENT_TYPE"
		" CI_MERGE_REQUEST_ID CI_MERGE_REQUEST_IID CI_MERGE_REQUEST_LABELS"
		" CI_MERGE_REQUEST_MILESTONE CI_MERGE_REQUEST_PROJECT_ID "
		"CI_MERGE_REQUEST_PROJECT_PATH"
		" CI_MERGE_REQUEST_PROJECT_URL CI_MERGE_REQUEST_REF_PATH"
		" CI_MERGE_REQUEST_SOURCE_BRANCH_NAME CI_MERGE_REQUEST_SOURCE_BRANCH_PROTECTED"
		" CI_MERGE_REQUEST_SOURCE_BRANCH_SHA CI_MERGE_REQUEST_SOURCE_PROJECT_ID"
		" CI_MERGE_REQUEST_SOURCE_PROJECT_PATH CI_MERGE_REQUEST_SOURCE_PROJECT_URL"
		" CI_MERGE_REQUEST_SQUASH_ON_MERGE CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
		" CI_MERGE_REQUEST_TARGET_BRANCH_PROTECTED CI_MERGE_REQUEST_TARGET_BRANCH_SHA"
		" CI_MERGE_REQUEST_TITLE CI_NODE_INDEX CI_NODE_TOTAL CI_OPEN_MERGE_REQUESTS"
		" CI_PIPELINE_CREATED_AT CI_PIPELINE_ID CI_PIPELINE_IID CI_PIPELINE_NAME"
		" CI_PIPELINE_SOURCE CI_PIPELINE_URL CI_REGISTRY_PASSWORD CI_REPOSITORY_URL"
		" CI_RUNNER_DESCRIPTION CI_RUNNER_ID CI_RUNNER_REVISION CI_RUNNER_SHORT_TOKEN"
		" CI_RUNNER_TAGS CI_RUNNER_VERSION CI_UPSTREAM_JOB_ID CI_UPSTREAM_PIPELINE_ID"
		" CI_UPSTREAM_PROJECT_ID GITLAB_USER_EMAIL GITLAB_USER_ID GITLAB_USER_LOGIN"
		" GITLAB_USER_NAME RUNNER_TEMP_PROJECT_DIR ";
	g_autofree char *word = g_strconcat(" ", name, " ", NULL);
	return strstr(names, word) != NULL;
}

gboolean tia_variable_is_public(const char *name)
{
	return g_strv_contains(TIA_STRV("LANG", "LANGUAGE", "LC_ALL", "LC_COLLATE", "LC_CTYPE",
					"LC_MESSAGES", "LC_MONETARY", "LC_NUMERIC", "LC_TIME",
					"PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTEST_PLUGINS",
					"PYTHONDONTWRITEBYTECODE", "PYTHONHASHSEED",
					"PYTHONIOENCODING", "PYTHONSAFEPATH", "PYTHONUNBUFFERED",
					"PYTHONUTF8", "PYTHONWARNINGS", "TZ"),
			       name);
}

gboolean tia_variable_matches(const char *key, const char *name)
{
	if (!strpbrk(key, TIA_ALL_VARIABLES TIA_VARIABLE_NAMES))
		return g_str_equal(key, name) && !is_volatile(name);
	g_autofree char *upper = g_ascii_strup(name, -1);
	return (g_str_equal(key, TIA_VARIABLE_NAMES) || g_pattern_match_simple(key, upper)) &&
	       !is_volatile(name) && !is_incidental(name);
}

static gboolean is_in_name(char c)
{
	return g_ascii_isalnum(c) || c == '_';
}

const char *tia_assignment_find(const char *text, const char *name)
{
	for (const char *at = text; *name && (at = strstr(at, name)); at++) {
		const char *rest = at + strlen(name);
		gboolean is_quoted = *rest == '"' || *rest == '\'';
		rest += strspn(rest, "\"'] \t?");
		gsize sign = strspn(rest, is_quoted ? ":=," : ":=");
		if (sign && (at == text || !is_in_name(at[-1])))
			return rest + sign + strspn(rest + sign, " \t\"'");
	}
	return NULL;
}

/* A path into the project means the same in every checkout. */
static TiaDigest digest_of_value(const char *root, const char *value)
{
	g_autoptr(GString) portable = g_string_new(value);
	g_string_replace(portable, root, "\n", 0);
	return tia_digest_string(portable->str);
}

static TiaDigest digest_of_all(char **environment, const char *root, const char *key)
{
	gboolean with_values = !g_str_equal(key, TIA_VARIABLE_NAMES);
	TiaDigest sum = 0;
	for (char **entry = environment; *entry; entry++) {
		g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
		if (tia_variable_matches(key, name))
			sum += digest_of_value(root, with_values ? *entry : name);
	}
	return sum ? tia_digest_mix(sum, with_values) : TIA_DIGEST_ABSENT;
}

TiaDigest tia_observe_variable(char **environment, const char *root, const char *name)
{
	if (strpbrk(name, TIA_ALL_VARIABLES TIA_VARIABLE_NAMES))
		return digest_of_all(environment, root, name);
	const char *value = is_volatile(name) ? NULL : g_environ_getenv(environment, name);
	return value ? digest_of_value(root, value) : TIA_DIGEST_ABSENT;
}
