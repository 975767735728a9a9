#include "report/workflow.h"

#include "report/pipeline.h"
#include "report/yaml.h"

#include <string.h>

/* clang-format off */

/* Debian 12, where ./bootstrap installs what it needs. */
#define IMAGE "python:3.13-bookworm"

#define CLONE_TIA "git clone --depth 1 \"${GIT_TIA_URL:?set it to the repository of git tia}\" /tmp/git-tia"
#define BUILD_TIA "(cd /tmp/git-tia && ./bootstrap install /usr/local)"

#define GITHUB_START \
	"name: tests\n" \
	"\n" \
	"on:\n" \
	"  pull_request:\n" \
	"  push:\n" \
	"    branches: [@BRANCH@]\n" \
	"  schedule:\n" \
	"    - cron: \"17 3 * * *\"\n" \
	"\n" \
	"permissions:\n" \
	"  contents: read\n" \
	"\n" \
	"env:\n" \
	"  GIT_TIA_URL: ${{ vars.GIT_TIA_URL }}\n" \
	"\n" \
	"jobs:\n"

#define GITHUB_CHECKOUT \
	"    runs-on: ubuntu-latest\n" \
	"    container: " IMAGE "\n" \
	"    steps:\n" \
	"      - uses: actions/checkout@v4\n"

#define GITHUB_HISTORY \
	"        with:\n" \
	"          fetch-depth: 0\n"

#define GITHUB_INSTALL_TIA \
	"      - name: Install git tia\n" \
	"        run: |\n" \
	"          git config --global --add safe.directory \"$GITHUB_WORKSPACE\"\n" \
	"          " CLONE_TIA "\n" \
	"          " BUILD_TIA "\n"

#define GITHUB_INSTALL_PROJECT \
	"      - name: Install the project\n" \
	"        run: @INSTALL@\n"

/* Only the steps that read or write notes get it. Unset, it is empty, which counts as no key. */
#define GITHUB_KEY \
	"        env:\n" \
	"          GIT_TIA_KEY: ${{ secrets.GIT_TIA_KEY }}\n"

static const char github[] =
	"# Save as .github/workflows/tests.yml, and set the repository variable GIT_TIA_URL.\n"
	"# Set the secret GIT_TIA_KEY to a long random text. Without it, as for a pull request from a\n"
	"# fork, the tests that depend on a variable or an untracked file always run.\n"
	GITHUB_START
	"  # Its token can only read, so no pull request can publish a map.\n"
	"  select:\n"
	"    if: github.event_name == 'pull_request'\n"
	GITHUB_CHECKOUT
	GITHUB_INSTALL_TIA
	GITHUB_INSTALL_PROJECT
	"      - name: Run the affected tests\n"
	GITHUB_KEY
	"        run: git tia run --remote origin --report \"$RUNNER_TEMP/tia.md\"\n"
	"\n"
	"  record:\n"
	"    if: github.event_name != 'pull_request'\n"
	"    permissions:\n"
	"      contents: write\n"
	GITHUB_CHECKOUT
	GITHUB_INSTALL_TIA
	GITHUB_INSTALL_PROJECT
	"      - name: Look for failures that selection would miss\n"
	"        if: github.event_name == 'schedule'\n"
	GITHUB_KEY
	"        run: |\n"
	"          git tia fetch origin\n"
	"          git tia audit\n"
	"      - name: Record\n"
	"        if: ${{ !cancelled() }}\n"
	GITHUB_KEY
	"        run: git tia record\n"
	"      - name: Publish the map\n"
	"        if: ${{ !cancelled() }}\n"
	GITHUB_KEY
	"        run: git tia push origin\n";

static const char github_monorepo[] =
	"# Save as .github/workflows/tests.yml, and set the repository variable GIT_TIA_URL.\n"
	GITHUB_START
	"  plan:\n"
	"    outputs:\n"
	"      matrix: ${{ steps.plan.outputs.matrix }}\n"
	GITHUB_CHECKOUT
	GITHUB_HISTORY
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

#define GITLAB_RULES \
	"workflow:\n" \
	"  rules:\n" \
	"    - if: $CI_PIPELINE_SOURCE == \"merge_request_event\"\n" \
	"    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH\n" \
	"\n"

#define GITLAB_INSTALL_TIA \
	"  image: " IMAGE "\n" \
	"  before_script:\n" \
	"    - " CLONE_TIA "\n" \
	"    - " BUILD_TIA "\n"

static const char gitlab[] =
	"# Save as .gitlab-ci.yml, add a nightly schedule, and set two CI/CD variables: GIT_TIA_URL, and\n"
	"# GIT_TIA_TOKEN, an access token with write_repository. Make that one masked and protected:\n"
	"# then no merge request from a fork gets it, and none can publish a map.\n"
	"# Set GIT_TIA_KEY, masked and protected too, to a long random text. In a job that does not get\n"
	"# it, the tests that depend on a variable or an untracked file always run.\n"
	GITLAB_RULES
	".tia:\n"
	GITLAB_INSTALL_TIA
	"    - @INSTALL@\n"
	"\n"
	"select:\n"
	"  extends: .tia\n"
	"  rules:\n"
	"    - if: $CI_PIPELINE_SOURCE == \"merge_request_event\"\n"
	"  script:\n"
	"    - git tia run --remote origin --report -\n"
	"\n"
	"record:\n"
	"  extends: .tia\n"
	"  rules:\n"
	"    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH\n"
	"  script:\n"
	"    - |\n"
	"      status=0\n"
	"      if test \"$CI_PIPELINE_SOURCE\" = schedule; then\n"
	"        git tia fetch origin && git tia audit || status=$?\n"
	"      fi\n"
	"      git tia record || status=$?\n"
	"      git -c credential.helper='!f() { echo username=tia; echo \"password=$GIT_TIA_TOKEN\"; }; f' \\\n"
	"        tia push \"$CI_PROJECT_URL.git\"\n"
	"      exit $status\n";

static const char gitlab_monorepo[] =
	"# Save as .gitlab-ci.yml, and set the CI/CD variable GIT_TIA_URL. Save the output of\n"
	"# 'git tia ci init gitlab --template' as " TIA_GITLAB_TEMPLATE_FILE ".\n"
	GITLAB_RULES
	"plan:\n"
	"  stage: build\n"
	"  variables:\n"
	"    GIT_DEPTH: \"0\"\n"
	GITLAB_INSTALL_TIA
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
	"  image: " IMAGE "\n"
	"  before_script:\n"
	"    - @INSTALL@\n"
	"  coverage: '/^TOTAL.*\\s(\\d+(?:\\.\\d+)?)%$/'\n";

/* clang-format on */

/* GitHub reads the names in `branches` as patterns. */
static char *literal_branch(const char *name)
{
	g_autoptr(GString) pattern = g_string_new(NULL);
	for (; *name; name++)
		g_string_append_printf(pattern, "%s%c", strchr("+!", *name) ? "\\" : "", *name);
	return tia_yaml_quote(pattern->str);
}

void tia_report_workflow(FILE *out, TiaWorkflow workflow, const char *default_branch,
			 const char *install)
{
	static const char *const texts[] = {
		[TIA_WORKFLOW_GITHUB] = github,
		[TIA_WORKFLOW_GITHUB_MONOREPO] = github_monorepo,
		[TIA_WORKFLOW_GITLAB] = gitlab,
		[TIA_WORKFLOW_GITLAB_MONOREPO] = gitlab_monorepo,
		[TIA_WORKFLOW_GITLAB_TEMPLATE] = gitlab_template,
	};
	g_autofree char *branch = literal_branch(default_branch);
	g_autofree char *command = tia_yaml_quote(install);
	g_autoptr(GString) text = g_string_new(texts[workflow]);
	g_string_replace(text, "@INSTALL@", command, 0);
	g_string_replace(text, "@BRANCH@", branch, 1);
	fputs(text->str, out);
}
