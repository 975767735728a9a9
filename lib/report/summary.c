#include "report/summary.h"

#include "base/strings.h"
#include "report/text.h"

#define GROUPS_SHOWN 12

static void group_free(gpointer data)
{
	TiaGroup *group = data;
	g_ptr_array_unref(group->choices);
	g_free(group->reason);
	g_free(group);
}

/* Takes `reason`. */
static TiaGroup *group_for(GPtrArray *groups, GHashTable *by_reason, char *reason)
{
	TiaGroup *group = g_hash_table_lookup(by_reason, reason);
	if (group) {
		g_free(reason);
		return group;
	}
	group = g_new(TiaGroup, 1);
	*group = (TiaGroup){reason, g_ptr_array_new()};
	g_hash_table_insert(by_reason, reason, group);
	g_ptr_array_add(groups, group);
	return group;
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
	return (int)(*(TiaGroup *const *)b)->choices->len -
	       (int)(*(TiaGroup *const *)a)->choices->len;
}

GPtrArray *tia_plan_groups(const TiaPlan *plan)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
	g_autoptr(GHashTable) by_reason = g_hash_table_new(g_str_hash, g_str_equal);
	const TiaCause *last = NULL;
	TiaGroup *group = NULL;
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		if (!tia_choice_runs(choice))
			continue;
		if (choice->cause != last)
			group = group_for(groups, by_reason,
					  tia_cause_summary(last = choice->cause));
		g_ptr_array_add(group->choices, choice);
	}
	for (guint i = 0; i < plan->collects->len; i++) {
		const TiaCollect *collect = tia_plan_collect(plan, i);
		if (collect->may_hold_new_tests)
			group_for(groups, by_reason, tia_cause_summary(collect->cause));
	}
	g_ptr_array_sort(groups, compare_sizes);
	return groups;
}

static void print_headline(FILE *out, const TiaPlan *plan, const char *lead)
{
	TiaTotals totals = tia_plan_totals(plan);
	g_autofree char *part = tia_format_seconds(totals.selected_seconds);
	g_autofree char *whole = tia_format_seconds(totals.known_seconds);
	g_autoptr(GString) line = g_string_new(lead);
	gboolean has_times = !plan->is_inferred && !plan->is_by_lines;
	if (plan->run_all && !totals.known)
		g_string_append(line, "all tests");
	else if (plan->run_all)
		g_string_append_printf(line, "all %u %s%s", totals.known, plan->noun,
				       tia_plural(totals.known));
	else
		g_string_append_printf(line, "%u of %u %s%s", totals.selected, totals.known,
				       plan->noun, tia_plural(totals.known));
	if (has_times && plan->run_all && totals.known)
		g_string_append_printf(line, " (about %s)", whole);
	if (has_times && !plan->run_all && totals.selected)
		g_string_append_printf(line, " (about %s of %s)", part, whole);
	if (plan->source)
		g_string_append_printf(line, ", %s%s",
				       plan->is_inferred || plan->is_by_lines ? "" : "measured, ",
				       plan->source);
	g_autofree char *reason = plan->run_all ? tia_cause_summary(plan->run_all) : NULL;
	if (reason)
		g_string_append_printf(line, ": %s", reason);
	tia_print_styled(out, tia_plan_has_work(plan) ? TIA_HEADLINE : TIA_GOOD, "%s", line->str);
}

static void print_group(FILE *out, const TiaGroup *group, gboolean lists_tests)
{
	if (group->choices->len)
		tia_print_line(out, "%4u  %s", group->choices->len, group->reason);
	else
		tia_print_line(out, "   +  %s, which may bring new tests", group->reason);
	for (guint i = 0; lists_tests && i < group->choices->len; i++)
		tia_print_line(out, "        %s",
			       ((const TiaChoice *)group->choices->pdata[i])->id);
}

void tia_report_summary(FILE *out, const TiaPlan *plan, const char *lead, gboolean lists_tests)
{
	print_headline(out, plan, lead);
	if (plan->run_all)
		return;
	g_autoptr(GPtrArray) groups = tia_plan_groups(plan);
	guint shown = lists_tests || groups->len <= GROUPS_SHOWN + 1 ? groups->len : GROUPS_SHOWN;
	guint rest = 0;
	for (guint i = 0; i < groups->len; i++)
		if (i < shown)
			print_group(out, groups->pdata[i], lists_tests);
		else
			rest += ((const TiaGroup *)groups->pdata[i])->choices->len;
	if (shown < groups->len)
		tia_print_line(out, "%4u  for %u more causes", rest, groups->len - shown);
	if (!groups->len && tia_plan_has_work(plan))
		tia_print_line(out, "      pytest has yet to %s",
			       plan->needs_discovery ? "look for new tests"
			       : plan->needs_report  ? "report the coverage"
						     : "load the changed code");
}
