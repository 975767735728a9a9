#include "query.h"

#include "base/error.h"
#include "base/strings.h"
#include "report/summary.h"
#include "report/text.h"
#include "run/audit.h"

static const Syntax syntax = {
	.usage = "audit [<options>] [-- <pytest argument>...]",
	.shared_options = query_options,
	.passes_arguments = TRUE,
};

static void print_escapes(const TiaAudit *audit)
{
	for (guint i = 0; i < audit->escapes->len; i++) {
		const TiaEscape *escape = &g_array_index(audit->escapes, TiaEscape, i);
		tia_print_styled(stdout, TIA_BAD, "escaped: %s%s%s%.7s", escape->name,
				 escape->is_file ? ", which fails to be collected" : "",
				 escape->commit ? ", from the plan for " : "",
				 escape->commit ? escape->commit : "");
	}
}

static int run_audit(const TiaSelection *selection, GError **error)
{
	tia_report_summary(stderr, selection->plan, "tia: running everything, to audit a plan of ",
			   FALSE);
	const TiaQuery *query = query_get();
	gboolean names_plan =
		query->since || query->map_revision || query->inferring == TIA_INFER_ALWAYS;
	g_autoptr(TiaAudit) audit = tia_audit(selection, query->variables, !names_plan, error);
	if (!audit)
		return TIA_EXIT_FATAL;
	guint escaped = audit->escapes->len;
	if (!escaped && audit->run->was_interrupted)
		return audit->run->status;
	print_escapes(audit);
	printf("audit: %u of %u failure%s escaped the plan\n", escaped, audit->failures,
	       tia_plural(audit->failures));
	if (escaped)
		tia_notice("'git tia explain' shows what a test was seen to depend on\n"
			   "hint: declare what is missing, or name the test in tia.always");
	return escaped ? TIA_EXIT_GATE : audit->run->status;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	g_autoptr(TiaSelection) selection =
		project ? query_answer(project, &arguments, error) : NULL;
	return selection ? run_audit(selection, error) : TIA_EXIT_FATAL;
}

const Command cmd_audit = {"run everything, and report the failures that selection would miss",
			   run};
