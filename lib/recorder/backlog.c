#include "recorder/backlog.h"

#include "recorder/callers.h"
#include "recorder/run.h"
#include "recorder/text.h"

static TiaList held;

static void hold(const char *name, TiaEarlyUse item)
{
	item.name = tia_keep(name);
	TiaEarlyUse *place = item.name ? tia_list_add(&held, sizeof item) : NULL;
	if (place)
		*place = item;
	else
		tia_self.run->has_gap = true;
}

bool tia_backlog_add_file(TiaUse use, const char *absolute)
{
	bool is_project;
	bool outlasts_start = !tia_early_caller(&is_project);
	hold(absolute, (TiaEarlyUse){.use = use, .outlasts_start = outlasts_start});
	return outlasts_start;
}

void tia_backlog_add_variable(const char *name)
{
	bool is_project;
	bool is_tool = tia_early_caller(&is_project);
	/* Those of pytest's own interpreter show in its flags and its import path. */
	bool is_setting = tia_is_child() && tia_after(name, "PYTHON");
	hold(name, (TiaEarlyUse){.is_variable = true,
				 .outlasts_start = is_setting || (is_project && !is_tool)});
}

const TiaList *tia_backlog(void)
{
	return &held;
}
