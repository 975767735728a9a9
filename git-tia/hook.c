#include "command.h"

#include "base/error.h"
#include "base/strings.h"
#include "report/summary.h"
#include "report/text.h"
#include "run/hook-background.h"
#include "run/hook-pre-push.h"
#include "run/hook.h"

#include <unistd.h>

#define FAILURES_SHOWN 10
#define BYPASS_HINT "hint: 'git push --no-verify' pushes without this check"

static gboolean needs_enabling;

static const Syntax syntax = {
	.usage = "hook [--if-enabled] (post-commit | pre-push [<remote> [<url>]] | refresh)",
	.options =
		(const GOptionEntry[]){
			{"if-enabled", 0, 0, G_OPTION_ARG_NONE, &needs_enabling,
			 "do nothing unless tia.hooks is true", NULL},
			G_OPTION_ENTRY_NULL,
		},
	.min_operands = 1,
	.max_operands = 3,
};

static int post_commit(void)
{
	g_autoptr(GError) problem = NULL;
	g_autoptr(TiaProject) project = tia_hook_open("post-commit", needs_enabling, &problem);
	if (project)
		tia_post_commit(project, &problem);
	if (problem)
		tia_notice("the commit is made, but has no map: %s", problem->message);
	return TIA_EXIT_OK;
}

static void announce(const TiaSelection *selection)
{
	for (guint i = 0; i < selection->plan->caveats->len; i++)
		tia_notice("%s", (const char *)selection->plan->caveats->pdata[i]);
	g_autofree char *lead = g_strdup_printf(
		"tia: %.7s: %s", selection->head,
		tia_plan_has_work(selection->plan) ? "running " : "nothing to run: ");
	tia_report_summary(stderr, selection->plan, lead, FALSE);
}

static void explain_failure(const TiaRepo *repo, const TiaPushedTip *tip, const TiaRun *run)
{
	guint failed = run->failed->len;
	if (failed)
		tia_notice("push blocked: %u test%s failed at %.7s (%s)", failed,
			   tia_plural(failed), tip->commit, tip->name);
	else
		tia_notice("push blocked: pytest %s with status %d at %.7s (%s)",
			   run->was_interrupted ? "was cut short" : "ended", run->status,
			   tip->commit, tip->name);
	for (guint i = 0; i < MIN(failed, FAILURES_SHOWN); i++)
		tia_print_styled(stderr, TIA_BAD, "  %s", (const char *)run->failed->pdata[i]);
	if (failed > FAILURES_SHOWN)
		tia_print_line(stderr, "  and %u more", failed - FAILURES_SHOWN);
	g_autofree char *head = tia_repo_lookup(repo, "HEAD");
	if (g_strcmp0(head, tip->commit) == 0)
		tia_print_styled(stderr, TIA_HINT,
				 "hint: rerun with 'git tia run', and commit the fix");
	else
		tia_print_styled(stderr, TIA_HINT,
				 "hint: rerun with 'git switch --detach %.7s && git tia run'",
				 tip->commit);
}

static int pre_push(TiaProject *project, const char *remote, GError **error)
{
	/* The standard output belongs to `git push --porcelain`. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	g_autoptr(GError) problem = NULL;
	if (tia_pre_push(project, remote, &(TiaPushListener){announce, explain_failure}, &problem))
		return TIA_EXIT_OK;
	if (problem)
		tia_fail(error, "%s\n" BYPASS_HINT, problem->message);
	else
		tia_print_styled(stderr, TIA_HINT, BYPASS_HINT);
	return TIA_EXIT_GATE;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	const char *hook = arguments.operands[0];
	if (g_str_equal(hook, "post-commit"))
		return post_commit();
	if (!g_strv_contains(TIA_STRV("pre-push", "refresh"), hook))
		return usage_error(error, "there is no hook '%s'\nusage: git tia %s", hook,
				   syntax.usage);
	g_autoptr(TiaProject) project = tia_hook_open(hook, needs_enabling, error);
	if (!project)
		return TIA_EXIT_OK;
	if (g_str_equal(hook, "pre-push"))
		return pre_push(project, arguments.operands[1], error);
	return tia_background_work(project, announce, error) ? TIA_EXIT_OK : TIA_EXIT_FATAL;
}

const Command cmd_hook = {"do the work of a git hook", run};
