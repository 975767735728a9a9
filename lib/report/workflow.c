#include "report/workflow.h"

#include "report/pipeline.h"
#include "report/yaml.h"

#include <string.h>

/* clang-format off */

/* Each @NAME@ is filled in by fill_in(). */

/* A fork's pull request gets no variables of the repository, so the URL stands in the file. */
#define INSTALL_TIA "pip install \"${GIT_TIA_WHEEL:?set it to the URL of the wheel of git tia}\""

#define GITHUB_START \
	"name: tests\n" \
	"\n" \
	"on:\n" \
	"  pull_request:\n" \
	"  merge_group:\n" \
	"  push:\n" \
	"    branches: [@GITHUB_BRANCHES@]\n" \
	"  schedule:\n" \
	"    - cron: \"17 3 * * *\"\n" \
	"\n" \
	"permissions:\n" \
	"  contents: read\n" \
	"\n" \
	"env:\n" \
	"  GIT_TIA_WHEEL: @WHEEL@\n" \
	"\n" \
	"jobs:\n"

#define GITHUB_CHECKOUT \
	"    runs-on: ubuntu-latest\n" \
	"    steps:\n" \
	"      - uses: actions/checkout@v5\n"

#define GITHUB_HISTORY \
	"        with:\n" \
	"          fetch-depth: 0\n"

#define GITHUB_PYTHON \
	"      - uses: actions/setup-python@v6\n" \
	"        with:\n" \
	"          @GITHUB_PYTHON@\n"

#define GITHUB_INSTALL_TIA \
	"      - name: Install git tia\n" \
	"        run: |\n" \
	"          " INSTALL_TIA "\n"

#define GITHUB_INSTALL_PROJECT \
	"      - name: Install the project\n" \
	"        run: |\n" \
	"          @GITHUB_INSTALL@\n"

/* Only the steps that read or write notes get it. Unset, it is empty, which counts as no key. */
#define GITHUB_KEY \
	"        env:\n" \
	"          GIT_TIA_KEY: ${{ secrets.GIT_TIA_KEY }}\n"

/* An audit goes back through the commits of the last day. */
#define DEEPEN "git fetch -q --no-tags --deepen=200 origin \"$(git rev-parse HEAD)\""

static const char github[] =
	"# Save as .github/workflows/tests.yml, and set the secret GIT_TIA_KEY to a long random text.\n"
	"# Without it, as for a pull request from a fork, the tests that depend on a variable or an\n"
	"# untracked file always run.\n"
	GITHUB_START
	"  # Its token can only read, so no pull request can publish a map.\n"
	"  select:\n"
	"    if: @GITHUB_SELECTS@\n"
	GITHUB_CHECKOUT
	GITHUB_PYTHON
	GITHUB_INSTALL_TIA
	GITHUB_INSTALL_PROJECT
	"      - name: Run the affected tests\n"
	"        env:\n"
	"          # A fork gets no key, even where the repository's settings would hand it secrets.\n"
	"          GIT_TIA_KEY: ${{ (github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository) && secrets.GIT_TIA_KEY || '' }}\n"
	"        run: git tia run --remote origin --report \"$RUNNER_TEMP/tia.md\"\n"
	"\n"
	"  record:\n"
	"    if: @GITHUB_RECORDS@\n"
	"    permissions:\n"
	"      contents: write\n"
	GITHUB_CHECKOUT
	GITHUB_PYTHON
	GITHUB_INSTALL_TIA
	GITHUB_INSTALL_PROJECT
	"      - name: Record\n"
	"        if: github.event_name != 'schedule'\n"
	GITHUB_KEY
	"        run: git tia record\n"
	"      - name: Record, and look for failures that selection has missed\n"
	"        if: github.event_name == 'schedule'\n"
	GITHUB_KEY
	"        run: |\n"
	"          " DEEPEN "\n"
	"          git tia fetch origin\n"
	"          git tia audit\n"
	"      - name: Publish the map\n"
	"        if: ${{ !cancelled() }}\n"
	GITHUB_KEY
	"        run: git tia push origin\n";

static const char github_monorepo[] =
	"# Save as .github/workflows/tests.yml.\n"
	GITHUB_START
	"  plan:\n"
	"    outputs:\n"
	"      matrix: ${{ steps.plan.outputs.matrix }}\n"
	GITHUB_CHECKOUT
	GITHUB_HISTORY
	GITHUB_PYTHON
	GITHUB_INSTALL_TIA
	"      - name: Find the affected packages\n"
	"        id: plan\n"
	"        run: |\n"
	"          matrix=$(git tia ci github)\n"
	"          printf 'matrix=%s\\n' \"$matrix\" >>\"$GITHUB_OUTPUT\"\n"
	"\n"
	"  job:\n"
	"    name: ${{ matrix.name }}\n"
	"    needs: plan\n"
	"    strategy:\n"
	"      fail-fast: false\n"
	"      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}\n"
	GITHUB_CHECKOUT
	GITHUB_PYTHON
	GITHUB_INSTALL_PROJECT
	"      - name: Run\n"
	"        env:\n"
	"          TIA_COMMAND: ${{ matrix.command }}\n"
	"        run: sh -c \"$TIA_COMMAND\"\n"
	"\n"
	"  # The other jobs vary, so this is the one for branch protection to require.\n"
	"  passed:\n"
	"    if: always()\n"
	"    needs: job\n"
	"    runs-on: ubuntu-latest\n"
	"    steps:\n"
	"      - env:\n"
	"          RESULT: ${{ needs.job.result }}\n"
	"        run: test \"$RESULT\" = success\n";

#define GITLAB_START \
	"workflow:\n" \
	"  rules:\n" \
	"    - if: $CI_PIPELINE_SOURCE == \"merge_request_event\"\n" \
	"    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH\n" \
	"@GITLAB_BRANCHES@" \
	"\n" \
	"variables:\n" \
	"  GIT_TIA_WHEEL: @WHEEL@\n" \
	"\n"

#define GITLAB_IMAGE "  image: python:@PYTHON@\n"

static const char gitlab[] =
	"# Save as .gitlab-ci.yml, add a nightly schedule, and set the CI/CD variable GIT_TIA_TOKEN to\n"
	"# an access token with write_repository. Make it masked and protected: then no merge request\n"
	"# from a fork gets it, and none can publish a map.\n"
	"# Set GIT_TIA_KEY, masked and protected too, to a long random text. In a job that does not get\n"
	"# it, the tests that depend on a variable or an untracked file always run.\n"
	GITLAB_START
	".tia:\n"
	GITLAB_IMAGE
	"  before_script:\n"
	"    - |\n"
	"      # A fork's code gets no key, even if its pipeline is started in this project.\n"
	"      test \"$CI_MERGE_REQUEST_SOURCE_PROJECT_ID\" = \"$CI_MERGE_REQUEST_PROJECT_ID\" ||\n"
	"        unset GIT_TIA_KEY\n"
	"    - " INSTALL_TIA "\n"
	"    - @GITLAB_INSTALL@\n"
	"\n"
	"select:\n"
	"  extends: .tia\n"
	"  rules:\n"
	"    - if: $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH\n"
	"  script:\n"
	"    - |\n"
	"      unset GIT_TIA_TOKEN\n"
	"      # A fork's pipeline runs in the fork, which has no maps of its own.\n"
	"      maps=origin\n"
	"      test \"${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}\" = \"$CI_PROJECT_ID\" ||\n"
	"        maps=$CI_MERGE_REQUEST_PROJECT_URL.git\n"
	"      git tia run --remote \"$maps\" --report -\n"
	"\n"
	"record:\n"
	"  extends: .tia\n"
	"  rules:\n"
	"    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH\n"
	"  script:\n"
	"    - |\n"
	"      status=0 token=$GIT_TIA_TOKEN\n"
	"      unset GIT_TIA_TOKEN\n"
	"      if test \"$CI_PIPELINE_SOURCE\" = schedule; then\n"
	"        " DEEPEN "\n"
	"        git tia fetch origin\n"
	"        git tia audit || status=$?\n"
	"      else\n"
	"        git tia record || status=$?\n"
	"      fi\n"
	"      if test -z \"$token\"; then\n"
	"        echo 'GIT_TIA_TOKEN is not set, so the map is not published' >&2\n"
	"        exit $status\n"
	"      fi\n"
	"      # The runner gives git the job's token, which cannot push: in a credential helper, or by\n"
	"      # rewriting the project's URL. git rewrites a URL only once, hence the alias.\n"
	"      GIT_TIA_TOKEN=$token git -c \"url.$CI_PROJECT_URL.git.insteadOf=project:\" -c credential.helper= \\\n"
	"        -c credential.helper='!f() { echo username=tia; echo \"password=$GIT_TIA_TOKEN\"; }; f' \\\n"
	"        tia push project:\n"
	"      exit $status\n";

static const char gitlab_monorepo[] =
	"# Save as .gitlab-ci.yml. Save the output of 'git tia ci init gitlab --template' as\n"
	"# " TIA_GITLAB_TEMPLATE_FILE ".\n"
	GITLAB_START
	"plan:\n"
	"  stage: build\n"
	"  variables:\n"
	"    GIT_DEPTH: \"0\"\n"
	GITLAB_IMAGE
	"  before_script:\n"
	"    - " INSTALL_TIA "\n"
	"  script:\n"
	"    - git tia ci gitlab >tia-pipeline.yml\n"
	"  artifacts:\n"
	"    paths: [tia-pipeline.yml]\n"
	"\n"
	"packages:\n"
	"  stage: test\n"
	"  needs: [plan]\n"
	"  trigger:\n"
	"    strategy: depend\n"
	"    include:\n"
	"      - artifact: tia-pipeline.yml\n"
	"        job: plan\n";

static const char gitlab_template[] =
	"# Save as " TIA_GITLAB_TEMPLATE_FILE ". Each job that 'git tia ci gitlab' writes extends this, and sets\n"
	"# TIA_JOB (lint, smoke or test), TIA_PACKAGE, TIA_DIRECTORY and TIA_REASON.\n"
	TIA_GITLAB_TEMPLATE_JOB ":\n"
	GITLAB_IMAGE
	"  before_script:\n"
	"    - @GITLAB_INSTALL@\n"
	"  coverage: '/^TOTAL.*\\s(\\d+(?:\\.\\d+)?)%$/'\n";

/* clang-format on */

/* How a service spells a pattern of branches. */
typedef struct {
	const char *special; /* characters that need a backslash */
	const char *any_text;
} Dialect;

static const Dialect github_filter = {"+!", "**"};
static const Dialect gitlab_regex = {"$()+./^{|}", ".*"};

/*
 * The pattern may match more than the glob, since git tia itself decides whether all tests run.
 * No branch has a wildcard or a backslash in its name.
 */
static char *translate_glob(const char *glob, const Dialect *dialect)
{
	g_auto(GStrv) literals =
		g_regex_split_simple("(?:[*?\\\\]|\\[.*\\]|\\[)+", glob, G_REGEX_RAW, 0);
	GString *pattern = g_string_new(NULL);
	for (char **literal = literals; *literal; literal++) {
		g_string_append(pattern, literal > literals ? dialect->any_text : "");
		for (const char *at = *literal; *at; at++)
			g_string_append_printf(pattern, "%s%c",
					       strchr(dialect->special, *at) ? "\\" : "", *at);
	}
	return g_string_free(pattern, FALSE);
}

static void append_quoted(GString *text, const char *before, const char *value, const char *after)
{
	g_autofree char *quoted = tia_yaml_quote(value);
	g_string_append_printf(text, "%s%s%s", before, quoted, after);
}

static void append_github_branches(GString *text, const TiaCiSetup *setup)
{
	g_autofree char *first = translate_glob(setup->default_branch, &github_filter);
	append_quoted(text, "", first, "");
	for (const char *const *glob = setup->full_branches; *glob; glob++) {
		g_autofree char *pattern = translate_glob(*glob, &github_filter);
		if (!g_str_equal(pattern, first))
			append_quoted(text, ", ", pattern, "");
	}
}

static void append_gitlab_branches(GString *text, const TiaCiSetup *setup)
{
	for (const char *const *glob = setup->full_branches; *glob; glob++) {
		g_autofree char *pattern = translate_glob(*glob, &gitlab_regex);
		g_autofree char *rule = g_strconcat("$CI_COMMIT_BRANCH =~ /^", pattern, "$/", NULL);
		append_quoted(text, "    - if: ", rule, "\n");
	}
}

/* A scheduled run is on the default branch, and a pull request or a merge queue is not. */
static void append_github_condition(GString *text, const TiaCiSetup *setup, const char *relation)
{
	g_autoptr(GString) branch = g_string_new(setup->default_branch);
	g_string_replace(branch, "'", "''", 0);
	g_autofree char *condition =
		g_strdup_printf("github.ref %s 'refs/heads/%s'", relation, branch->str);
	append_quoted(text, "", condition, "");
}

static void append_install(GString *text, const TiaCiSetup *setup, const char *separator,
			   const char *use_venv)
{
	g_autoptr(GString) commands = g_string_new(setup->install);
	g_string_replace(commands, "\n", separator, 0);
	g_string_append(text, commands->str);
	if (setup->makes_venv)
		g_string_append_printf(text, "%s%s", separator, use_venv);
}

static void fill_in(GString *text, const char *name, const TiaCiSetup *setup)
{
	if (g_str_equal(name, "WHEEL"))
		append_quoted(text, "", setup->wheel, "");
	else if (g_str_equal(name, "PYTHON"))
		g_string_append(text, setup->python);
	else if (g_str_equal(name, "GITHUB_PYTHON") && setup->is_plain_pin)
		g_string_append(text, "python-version-file: .python-version");
	else if (g_str_equal(name, "GITHUB_PYTHON"))
		append_quoted(text, "python-version: ", setup->python, "");
	else if (g_str_equal(name, "GITHUB_INSTALL"))
		append_install(text, setup, "\n          ",
			       "echo \"$PWD/.venv/bin\" >>\"$GITHUB_PATH\"");
	else if (g_str_equal(name, "GITLAB_INSTALL"))
		append_install(text, setup, "\n    - ", "export PATH=\"$PWD/.venv/bin:$PATH\"");
	else if (g_str_equal(name, "GITHUB_BRANCHES"))
		append_github_branches(text, setup);
	else if (g_str_equal(name, "GITLAB_BRANCHES"))
		append_gitlab_branches(text, setup);
	else
		append_github_condition(text, setup,
					g_str_equal(name, "GITHUB_RECORDS") ? "==" : "!=");
}

void tia_report_workflow(FILE *out, TiaWorkflow workflow, const TiaCiSetup *setup)
{
	static const char *const texts[] = {
		[TIA_WORKFLOW_GITHUB] = github,
		[TIA_WORKFLOW_GITHUB_MONOREPO] = github_monorepo,
		[TIA_WORKFLOW_GITLAB] = gitlab,
		[TIA_WORKFLOW_GITLAB_MONOREPO] = gitlab_monorepo,
		[TIA_WORKFLOW_GITLAB_TEMPLATE] = gitlab_template,
	};
	/* Text and names take turns. */
	g_auto(GStrv) parts = g_regex_split_simple("@([A-Z_]+)@", texts[workflow], 0, 0);
	g_autoptr(GString) text = g_string_new(NULL);
	for (guint i = 0; parts[i]; i++)
		if (i % 2)
			fill_in(text, parts[i], setup);
		else
			g_string_append(text, parts[i]);
	fputs(text->str, out);
}
