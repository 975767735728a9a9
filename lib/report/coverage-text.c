#include "report/coverage.h"

#include "base/strings.h"
#include "coverage/notes.h"
#include "report/text.h"

#define TESTS_SHOWN 5

char *tia_format_lines(guint first, guint last)
{
	return first == last ? g_strdup_printf("%u", first) : g_strdup_printf("%u-%u", first, last);
}

char *tia_format_share(TiaRatio ratio)
{
	g_autofree char *percent = tia_ratio_format(ratio);
	if (!ratio.total)
		return g_steal_pointer(&percent);
	return g_strdup_printf("%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " (%s)", ratio.covered,
			       ratio.total, percent);
}

char *tia_format_day(gint64 seconds)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(seconds);
	return time ? g_date_time_format(time, "%F") : g_strdup("undated");
}

void tia_print_coverage(FILE *out, const TiaCoverage *coverage)
{
	TiaCoverageTotals totals = tia_coverage_totals(coverage);
	g_autofree char *label = tia_coverage_label(coverage);
	g_autofree char *reports = g_strjoinv(", ", (char **)coverage->reports->pdata);
	g_autofree char *lines = tia_format_share(totals.lines);
	g_autofree char *branches = tia_format_share(totals.branches);
	guint tests = tia_coverage_count_tests(coverage);
	tia_print_line(out, "%s", label);
	tia_print_line(out, "  reports   %s", reports);
	tia_print_line(out, "  files     %d", g_tree_nnodes(coverage->files));
	tia_print_line(out, "  lines     %s", lines);
	tia_print_line(out, "  branches  %s", branches);
	if (tests)
		tia_print_line(out, "  per test  a map of %u test%s%s", tests, tia_plural(tests),
			       coverage->is_truncated ? ", which looks truncated" : "");
	else
		tia_print_line(out, "  per test  no map was built: the reports name no tests");
}

static void print_totals(FILE *out, TiaCoverageTotals totals, const char *subject)
{
	g_autofree char *lines = tia_ratio_format(totals.lines);
	g_autofree char *branches = tia_ratio_format(totals.branches);
	tia_print_line(out, "  %7s  %8s  %9" G_GUINT64_FORMAT "  %s", lines, branches,
		       totals.lines.total - totals.lines.covered, subject);
}

void tia_print_coverage_status(FILE *out, const TiaCoverageStatus *status)
{
	if (!status->coverage) {
		fputs("no data: add a report with 'git tia coverage add'\n", out);
		return;
	}
	tia_print_coverage(out, status->coverage);
	if (status->trend->len > 1)
		fputs("\n    lines  branches  uncovered  commit\n", out);
	for (guint i = 0; status->trend->len > 1 && i < status->trend->len; i++) {
		const TiaTrendPoint *point = &g_array_index(status->trend, TiaTrendPoint, i);
		g_autofree char *day = tia_format_day(point->time);
		g_autofree char *subject =
			g_strdup_printf("%.7s %s%s", point->commit, day,
					point->has_edits ? " with uncommitted changes" : "");
		print_totals(out, point->totals, subject);
	}
	if (!status->lists_files)
		return;
	fputs("\n    lines  branches  uncovered  file\n", out);
	TIA_EACH_NODE (node, status->coverage->files)
		print_totals(out, tia_file_totals(g_tree_node_value(node)), g_tree_node_key(node));
}

static void print_spot(FILE *out, const TiaSpot *spot, const char *kind)
{
	g_autofree char *percent = tia_ratio_format(spot->lines);
	tia_print_line(out, "  %-8s  %6.1f  %7u  %10u  %7s  %s%s", kind, spot->score, spot->commits,
		       spot->dependents, percent, spot->path,
		       spot->is_unreached ? " (no test reaches it)" : "");
}

static void print_spots(FILE *out, const TiaHotspots *hotspots, gboolean are_gaps, guint limit)
{
	g_autoptr(GPtrArray) spots = g_ptr_array_new();
	for (guint i = 0; i < hotspots->spots->len; i++) {
		TiaSpot *spot = tia_hotspots_at(hotspots, i);
		if (are_gaps ? spot->is_gap : spot->risk != TIA_RISK_NONE)
			g_ptr_array_add(spots, spot);
	}
	if (are_gaps)
		fprintf(out, "\n%u coverage gap%s\n", spots->len, tia_plural(spots->len));
	else
		fprintf(out,
			"%u untested hotspot%s among files with %u or more commits in %u days\n",
			spots->len, tia_plural(spots->len), hotspots->busy, hotspots->days);
	if (spots->len)
		fputs("             score  commits  dependents    lines  file\n", out);
	for (guint i = 0; i < MIN(spots->len, limit); i++) {
		const TiaSpot *spot = spots->pdata[i];
		print_spot(out, spot, are_gaps ? "gap" : tia_risk_name(spot->risk));
	}
	if (spots->len > limit)
		fprintf(out, "  and %u more\n", spots->len - limit);
}

void tia_print_hotspots(FILE *out, const TiaHotspots *hotspots, guint limit)
{
	print_spots(out, hotspots, FALSE, limit);
	if (!hotspots->source) {
		fputs("\ncoverage gaps: no data\n", out);
		return;
	}
	print_spots(out, hotspots, TRUE, limit);
	fputc('\n', out);
	tia_print_line(out, "measured by: %s", hotspots->source);
}

static void clear_reason(gpointer reason)
{
	g_free(((TiaReason *)reason)->reason);
	g_ptr_array_unref(((TiaReason *)reason)->tests);
}

static void add_reason(GArray *reasons, GHashTable *places, const TiaCause *cause, const char *test)
{
	g_autofree char *summary = tia_cause_summary(cause);
	guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, summary));
	if (!place) {
		TiaReason reason = {g_steal_pointer(&summary), g_ptr_array_new()};
		place = g_array_append_val(reasons, reason)->len;
		g_hash_table_insert(places, reason.reason, GUINT_TO_POINTER(place));
	}
	g_ptr_array_add(g_array_index(reasons, TiaReason, place - 1).tests, (char *)test);
}

static int compare_reasons(gconstpointer a, gconstpointer b)
{
	return (int)((const TiaReason *)b)->tests->len - (int)((const TiaReason *)a)->tests->len;
}

GArray *tia_reasons_of(const TiaPlan *plan)
{
	GArray *reasons = g_array_new(FALSE, FALSE, sizeof(TiaReason));
	g_array_set_clear_func(reasons, clear_reason);
	g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) whole = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; !plan->run_all && i < plan->collects->len; i++) {
		const TiaCollect *collect = tia_plan_collect(plan, i);
		if (collect->may_hold_new_tests && g_hash_table_add(whole, (char *)collect->path))
			add_reason(reasons, places, collect->cause, collect->path);
	}
	for (guint i = 0; !plan->run_all && i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		if (tia_choice_runs(choice) && !g_hash_table_contains(whole, choice->path))
			add_reason(reasons, places, choice->cause, choice->id);
	}
	g_array_sort(reasons, compare_reasons);
	return reasons;
}

static void print_list(FILE *out, const char *title, const GPtrArray *items, guint limit)
{
	if (items->len)
		tia_print_line(out, "%s", title);
	for (guint i = 0; i < MIN(items->len, limit); i++)
		tia_print_line(out, "    %s", (char *)items->pdata[i]);
	if (items->len > limit)
		fprintf(out, "    and %u more\n", items->len - limit);
}

static void print_findings(FILE *out, const char *title, const GArray *findings)
{
	if (findings->len)
		fprintf(out, "%s\n", title);
	for (guint i = 0; i < findings->len; i++) {
		const TiaFinding *finding = &g_array_index(findings, TiaFinding, i);
		g_autofree char *lines = tia_format_lines(finding->first, finding->last);
		tia_print_line(out, "    %s:%s  %s", finding->path, lines,
			       finding->tests->len ? (char *)finding->tests->pdata[0]
						   : "(no test is near)");
	}
}

void tia_print_review(FILE *out, const TiaReview *review)
{
	g_autoptr(GArray) reasons = tia_reasons_of(review->plan);
	g_autofree char *why_all =
		review->plan->run_all ? tia_cause_summary(review->plan->run_all) : NULL;
	tia_print_line(out, "tests to run for %s (%s):%s%s", review->patch->label, review->basis,
		       why_all ? " all, since " : "", why_all ? why_all : "");
	if (!why_all && !reasons->len)
		fputs("  none\n", out);
	for (guint i = 0; i < reasons->len; i++) {
		const TiaReason *reason = &g_array_index(reasons, TiaReason, i);
		g_autofree char *title = g_strconcat("  ", reason->reason, NULL);
		print_list(out, title, reason->tests, TESTS_SHOWN);
	}
	print_list(out, "caveats:", review->plan->caveats, G_MAXUINT);
	print_findings(out, "untested changes, and a test to extend:", review->untested);
	print_findings(out, "covered changes whose tests have not changed:", review->untouched);
	print_list(out, "changes with no data:", review->unknown, G_MAXUINT);
	print_list(out, "test files that probably need an update:", review->to_update, G_MAXUINT);
	g_autofree char *share =
		tia_format_share(review->gate ? review->gate->lines : (TiaRatio){0});
	fprintf(out, "patch coverage: %s\n", share);
}
