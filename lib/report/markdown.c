#include "report/markdown.h"

#include "base/strings.h"
#include "report/summary.h"
#include "report/text.h"

#include <string.h>

#define FAILURES_SHOWN 100
#define CHANGES_SHOWN 300
#define CUT_NOTICE "\n_The report is cut short here; `git tia select` lists all tests._\n"
#define CLOSE_DETAILS "\n</details>\n"

typedef struct {
	GString *text;
	gsize limit;
	gboolean is_cut;
} Page;

static void add(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add(Page *page, const char *format, ...)
{
	if (page->is_cut)
		return;
	gsize before = page->text->len;
	va_list values;
	va_start(values, format);
	g_string_append_vprintf(page->text, format, values);
	va_end(values);
	page->is_cut = page->text->len + strlen(CLOSE_DETAILS CUT_NOTICE) > page->limit;
	if (page->is_cut)
		g_string_truncate(page->text, before);
}

static void add_headline(Page *page, const TiaPlan *plan, const TiaOutcome *outcome)
{
	TiaTotals totals = tia_plan_totals(plan);
	if (plan->run_all) {
		g_autofree char *summary = tia_cause_summary(plan->run_all);
		g_autofree char *reason = tia_format_code(summary);
		add(page, "## Test impact: all tests\n\nNo test is skipped: %s.\n", reason);
		return;
	}
	add(page, "## Test impact: %u of %u %s%s\n\n", totals.selected, totals.known, plan->noun,
	    tia_plural(totals.known));
	if (plan->is_inferred) {
		add(page, "This plan is inferred from the code, not measured.\n");
		return;
	}
	double seconds =
		totals.known_seconds - (outcome ? outcome->seconds : totals.selected_seconds);
	g_autofree char *saved = tia_format_seconds(seconds);
	g_autofree char *whole = tia_format_seconds(totals.known_seconds);
	add(page,
	    "Time saved: %s %s of %s, measured by the %s, %s the cost of planning and recording.\n",
	    outcome ? "about" : "at most", saved, whole, plan->source ? plan->source : "map",
	    outcome ? "after" : "before");
}

static void add_list(Page *page, const GPtrArray *items, guint shown)
{
	for (guint i = 0; i < MIN(items->len, shown); i++) {
		g_autofree char *item = tia_format_code(items->pdata[i]);
		add(page, "%s- %s\n", i ? "" : "\n", item);
	}
	if (items->len > shown)
		add(page, "- and %u more\n", items->len - shown);
}

static void add_outcome(Page *page, const TiaOutcome *outcome)
{
	guint failed = outcome->failed->len;
	if (outcome->status && !failed)
		add(page, "\n**pytest ended with status %d** after %u test%s.\n", outcome->status,
		    outcome->ran, tia_plural(outcome->ran));
	else if (outcome->ran)
		add(page, "\n**%u failed**, %u passed or skipped.\n", failed,
		    outcome->ran - failed);
	add_list(page, outcome->failed, FAILURES_SHOWN);
}

static guint count_selected_for(const GPtrArray *groups, const char *path)
{
	g_autofree char *prefix = g_strconcat(path, ": ", NULL);
	guint count = 0;
	for (guint i = 0; i < groups->len; i++) {
		const TiaGroup *group = groups->pdata[i];
		count += g_str_has_prefix(group->reason, prefix) ? group->choices->len : 0;
	}
	return count;
}

static void add_changes(Page *page, const TiaPlan *plan, const GPtrArray *groups)
{
	static const char *const kinds[] = {[TIA_CHANGE_ADDED] = "added",
					    [TIA_CHANGE_MODIFIED] = "modified",
					    [TIA_CHANGE_REMOVED] = "removed"};
	if (!plan->changes->len)
		return;
	add(page, "\n### Changed files\n\nA %s that several files affect counts for one of them.\n",
	    plan->noun);
	add(page, "\n| File | Change | Selects |\n|---|---|---:|\n");
	for (guint i = 0; i < MIN(plan->changes->len, CHANGES_SHOWN); i++) {
		const TiaChange *change = &g_array_index(plan->changes, TiaChange, i);
		g_autofree char *path = tia_format_cell(change->path);
		add(page, "| %s | %s | %u |\n", path, kinds[change->kind],
		    count_selected_for(groups, change->path));
	}
	if (plan->changes->len > CHANGES_SHOWN)
		add(page, "| and %u more | | |\n", plan->changes->len - CHANGES_SHOWN);
}

static void add_group(Page *page, const TiaPlan *plan, const TiaGroup *group)
{
	g_autofree char *reason = tia_format_code(group->reason);
	guint count = group->choices->len;
	if (!count) {
		add(page, "\nBecause of %s, pytest looks for new tests.\n", reason);
		return;
	}
	add(page, "\nBecause of %s:\n\n<details><summary>%u %s%s</summary>\n\n", reason, count,
	    plan->noun, tia_plural(count));
	if (page->is_cut)
		return;
	for (guint i = 0; i < count && !page->is_cut; i++) {
		g_autofree char *id =
			tia_format_code(((const TiaChoice *)group->choices->pdata[i])->id);
		add(page, "- %s\n", id);
	}
	g_string_append(page->text, CLOSE_DETAILS);
}

GString *tia_report_markdown(const TiaPlan *plan, const TiaOutcome *outcome, gsize limit)
{
	Page page = {g_string_new(NULL), limit, FALSE};
	g_autoptr(GPtrArray) groups = tia_plan_groups(plan);
	add_headline(&page, plan, outcome);
	add_list(&page, plan->caveats, G_MAXUINT);
	if (outcome)
		add_outcome(&page, outcome);
	add_changes(&page, plan, groups);
	if (groups->len && !plan->run_all)
		add(&page, "\n### Selected, and why\n");
	for (guint i = 0; !plan->run_all && i < groups->len; i++)
		add_group(&page, plan, groups->pdata[i]);
	if (page.is_cut && page.text->len)
		g_string_append(page.text, CUT_NOTICE);
	return page.text;
}
