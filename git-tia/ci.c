#include "query.h"

#include "base/error.h"
#include "report/pipeline.h"
#include "report/text.h"
#include "report/workflow.h"
#include "static/ci.h"
#include "static/jobs.h"

static char *since;
static char *wheel;
static gboolean everything;
static gboolean monorepo;
static gboolean template;

static const Syntax syntax = {
	.usage = "ci (github | gitlab) [--since <rev> | --all] [<options>]\n"
		 "   or: git tia ci init (github | gitlab) [--wheel <url>] "
		 "[--monorepo | --template]",
	.options =
		(const GOptionEntry[]){
			{"since", 0, 0, G_OPTION_ARG_FILENAME, &since,
			 "compare with this commit, whatever the CI's variables say", "<rev>"},
			{"all", 0, 0, G_OPTION_ARG_NONE, &everything, "a job for every package",
			 NULL},
			{"wheel", 0, 0, G_OPTION_ARG_FILENAME, &wheel,
			 "init: where jobs get the wheel of git tia", "<url>"},
			{"monorepo", 0, 0, G_OPTION_ARG_NONE, &monorepo,
			 "init: a workflow with one job for each affected package", NULL},
			{"template", 0, 0, G_OPTION_ARG_NONE, &template,
			 "init: what the jobs of a GitLab child pipeline extend", NULL},
			G_OPTION_ENTRY_NULL,
		},
	.shared_options = inference_options,
	.min_operands = 1,
	.max_operands = 2,
};

static int print_workflow(const TiaRepo *repo, gboolean is_gitlab, GError **error)
{
	TiaWorkflow plain = is_gitlab ? TIA_WORKFLOW_GITLAB : TIA_WORKFLOW_GITHUB;
	TiaWorkflow split = is_gitlab ? TIA_WORKFLOW_GITLAB_MONOREPO : TIA_WORKFLOW_GITHUB_MONOREPO;
	g_autoptr(TiaCiSetup) setup = tia_ci_setup_new(repo, wheel, error);
	if (!setup)
		return TIA_EXIT_FATAL;
	if (!*setup->wheel && !template)
		tia_notice("the workflow needs the URL of git tia's wheel in GIT_TIA_WHEEL\n"
			   "hint: fill it in, or give it with --wheel <url>");
	tia_report_workflow(stdout,
			    template   ? TIA_WORKFLOW_GITLAB_TEMPLATE
			    : monorepo ? split
				       : plain,
			    setup);
	return TIA_EXIT_OK;
}

static void print_summary(const TiaPlan *plan, const GPtrArray *jobs)
{
	tia_notice("%u jobs, %s", jobs->len, plan->source);
	for (guint i = 0; i < jobs->len; i++) {
		const TiaCiJob *job = jobs->pdata[i];
		tia_print_line(stderr, "  %s: %s", job->name, job->reason);
	}
}

/* It plans for HEAD, since the output is likely to be a new file in the work tree. */
static int print_pipeline(TiaProject *project, gboolean is_gitlab, GError **error)
{
	const TiaRepo *repo = project->repo;
	g_autofree char *why_all = everything ? g_strdup("--all was given") : NULL;
	g_autofree char *base = NULL;
	if (since && !(base = tia_repo_commit(repo, since, error)))
		return TIA_EXIT_FATAL;
	if (!since && !everything)
		base = is_gitlab ? tia_ci_base_of_gitlab(repo, &why_all)
				 : tia_ci_base_of_github(repo, &why_all);
	if (why_all)
		project->settings->run_all = why_all;

	g_autofree char *range = g_strconcat(base ? base : "HEAD", "..HEAD", NULL);
	TiaQuery query = {.range = range, .inferring = TIA_INFER_ALWAYS};
	if (!query_read_inference(repo, &query.inference, error))
		return TIA_EXIT_USAGE;
	query.inference.subject = TIA_SUBJECT_PACKAGES;
	g_autoptr(TiaSelection) selection = tia_selection_new(project, &query, error);
	if (!selection)
		return TIA_EXIT_FATAL;
	g_autoptr(GPtrArray) jobs = tia_jobs_of(selection->inference);
	print_summary(selection->plan, jobs);
	gboolean is_printed = is_gitlab
				      ? tia_report_gitlab(stdout, selection->snapshot, jobs, error)
				      : tia_report_github(stdout, jobs, error);
	return is_printed ? TIA_EXIT_OK : TIA_EXIT_FATAL;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	gboolean is_init = g_str_equal(arguments.operands[0], "init");
	const char *service = arguments.operands[is_init];
	gboolean is_gitlab = g_strcmp0(service, "gitlab") == 0;
	if (!is_gitlab && g_strcmp0(service, "github") != 0)
		return usage_error(error, "name the CI: github or gitlab\nusage: git tia %s",
				   syntax.usage);
	if (!is_init && arguments.operands[1])
		return usage_error(error, "unexpected argument '%s'", arguments.operands[1]);
	if (!is_init && (wheel || monorepo || template))
		return usage_error(error, "--wheel, --monorepo and --template are for 'ci init'");
	if (is_init && (since || everything))
		return usage_error(error, "--since and --all are not for 'ci init'");
	if (since && everything)
		return usage_error(error, "--since cannot go with --all");
	if (template && !is_gitlab)
		return usage_error(error,
				   "--template is for gitlab\nhint: on GitHub, the workflow of "
				   "'ci init github --monorepo' is the template");

	g_autoptr(TiaProject) project = tia_project_open(error);
	if (!project)
		return TIA_EXIT_FATAL;
	return is_init ? print_workflow(project->repo, is_gitlab, error)
		       : print_pipeline(project, is_gitlab, error);
}

const Command cmd_ci = {"write a pipeline of the affected packages, or a ready workflow", run};
