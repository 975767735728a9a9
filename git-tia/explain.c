#include "query.h"

#include "report/subject.h"

static const Syntax syntax = {
	.usage = "explain [<options>] (<test> | <file>) [-- <pytest argument>...]",
	.shared_options = query_options,
	.min_operands = 1,
	.max_operands = 1,
	.passes_arguments = TRUE,
};

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	query_get()->inferring = TIA_INFER_FOR_EDITS;
	g_autoptr(TiaProject) project = tia_project_open(error);
	g_autoptr(TiaSelection) selection =
		project ? query_answer(project, &arguments, error) : NULL;
	if (!selection)
		return TIA_EXIT_FATAL;

	tia_selection_add_slot_paths(selection);
	return tia_explain(stdout, selection, arguments.operands[0], error) ? TIA_EXIT_OK
									    : TIA_EXIT_FATAL;
}

const Command cmd_explain = {"say why a test is selected, or safe to skip", run};
