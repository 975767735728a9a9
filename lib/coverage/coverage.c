#include "coverage/coverage.h"

#include "git/key.h"

#include <string.h>

/* In `visits`, a value with this bit names the test that ran the lines after it. */
#define VISITOR_BIT (1U << 31)
#define MIN_UNSETTLED 1024

static void file_free(TiaFileCoverage *file)
{
	g_array_unref(file->lines);
	g_array_unref(file->branches);
	g_array_unref(file->visits);
	g_free(file->blob);
	g_free(file);
}

static int compare_keys(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
	return strcmp(a, b);
}

GTree *tia_string_tree_new(GDestroyNotify free_value)
{
	return g_tree_new_full(compare_keys, NULL, g_free, free_value);
}

TiaCoverage *tia_coverage_new(void)
{
	TiaCoverage *coverage = g_new0(TiaCoverage, 1);
	coverage->files = tia_string_tree_new((GDestroyNotify)file_free);
	coverage->edits = tia_string_tree_new(g_free);
	coverage->tests = g_ptr_array_new_with_free_func(g_free);
	coverage->numbers = g_hash_table_new(g_str_hash, g_str_equal);
	coverage->reports = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	tia_coverage_add_test(coverage, "");
	return coverage;
}

void tia_coverage_free(TiaCoverage *coverage)
{
	g_tree_unref(coverage->files);
	g_tree_unref(coverage->edits);
	g_hash_table_unref(coverage->numbers);
	g_ptr_array_unref(coverage->tests);
	g_ptr_array_unref(coverage->reports);
	g_free(coverage->commit);
	g_free(coverage);
}

TiaFileCoverage *tia_coverage_find(const TiaCoverage *coverage, const char *path)
{
	return coverage ? g_tree_lookup(coverage->files, path) : NULL;
}

TiaFileCoverage *tia_coverage_add_file(TiaCoverage *coverage, const char *path)
{
	TiaFileCoverage *file = tia_coverage_find(coverage, path);
	if (file)
		return file;
	file = g_new0(TiaFileCoverage, 1);
	file->path = g_strdup(path);
	file->lines = g_array_new(FALSE, FALSE, sizeof(TiaLine));
	file->branches = g_array_new(FALSE, FALSE, sizeof(TiaBranch));
	file->visits = g_array_new(FALSE, FALSE, sizeof(guint32));
	g_tree_insert(coverage->files, file->path, file);
	return file;
}

guint tia_coverage_add_test(TiaCoverage *coverage, const char *name)
{
	gpointer number;
	if (g_hash_table_lookup_extended(coverage->numbers, name, NULL, &number))
		return GPOINTER_TO_UINT(number);
	guint index = coverage->tests->len;
	g_ptr_array_add(coverage->tests, g_strdup(name));
	g_hash_table_insert(coverage->numbers, coverage->tests->pdata[index],
			    GUINT_TO_POINTER(index));
	return index;
}

void tia_coverage_add_report(TiaCoverage *coverage, const char *path)
{
	if (!g_ptr_array_find_with_equal_func(coverage->reports, path, g_str_equal, NULL))
		g_ptr_array_add(coverage->reports, g_strdup(path));
}

guint tia_file_seek(const TiaFileCoverage *file, guint number)
{
	guint low = 0;
	for (guint high = file->settled_lines; low < high;) {
		guint middle = low + (high - low) / 2;
		if (tia_line_number(tia_file_line(file, middle)) < number)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
	return (int)*(const TiaLine *)a - (int)*(const TiaLine *)b;
}

static void settle_lines(TiaFileCoverage *file)
{
	if (file->settled_lines == file->lines->len)
		return;
	g_array_sort(file->lines, compare_lines);
	TiaLine *lines = (TiaLine *)file->lines->data;
	guint last = 0;
	for (guint i = 1; i < file->lines->len; i++) {
		last += tia_line_number(lines[i]) != tia_line_number(lines[last]);
		lines[last] = lines[i];
	}
	g_array_set_size(file->lines, file->settled_lines = last + 1);
}

void tia_file_add_line(TiaFileCoverage *file, guint number, gboolean ran)
{
	TiaLine line = number << 1 | (ran != FALSE);
	guint settled = file->settled_lines;
	gboolean is_last = !settled || number > tia_line_number(tia_file_line(file, settled - 1));
	guint index = is_last ? settled : tia_file_seek(file, number);
	if (!is_last && tia_line_number(tia_file_line(file, index)) == number) {
		g_array_index(file->lines, TiaLine, index) |= line;
		return;
	}
	file->settled_lines += is_last && settled == file->lines->len;
	g_array_append_val(file->lines, line);
	if (file->lines->len > 2 * settled + MIN_UNSETTLED)
		settle_lines(file);
}

static int compare_branches(gconstpointer first, gconstpointer second)
{
	const TiaBranch *a = first;
	const TiaBranch *b = second;
	if (a->line != b->line)
		return (int)a->line - (int)b->line;
	return (a->name > b->name) - (a->name < b->name);
}

static void settle_branches(TiaFileCoverage *file)
{
	if (file->settled_branches == file->branches->len)
		return;
	g_array_sort(file->branches, compare_branches);
	TiaBranch *branches = (TiaBranch *)file->branches->data;
	TiaBranch *last = branches;
	for (guint i = 1; i < file->branches->len; i++) {
		if (compare_branches(last, &branches[i]) != 0)
			*++last = branches[i];
		last->count = MAX(last->count, branches[i].count);
		last->taken = MAX(last->taken, branches[i].taken);
	}
	g_array_set_size(file->branches, file->settled_branches = last + 1 - branches);
}

void tia_file_add_branch(TiaFileCoverage *file, TiaBranch branch)
{
	guint count = file->branches->len;
	gboolean is_last =
		!count ||
		compare_branches(&g_array_index(file->branches, TiaBranch, count - 1), &branch) < 0;
	file->settled_branches += is_last && file->settled_branches == count;
	g_array_append_val(file->branches, branch);
	if (file->branches->len > 2 * file->settled_branches + MIN_UNSETTLED)
		settle_branches(file);
}

void tia_file_settle(TiaFileCoverage *file)
{
	settle_lines(file);
	settle_branches(file);
}

void tia_file_add_visit(TiaFileCoverage *file, guint test, guint line)
{
	guint32 visitor = VISITOR_BIT | test;
	if (test != file->visitor)
		g_array_append_val(file->visits, visitor);
	file->visitor = test;
	g_array_append_val(file->visits, line);
}

gboolean tia_visits_next(const TiaFileCoverage *file, TiaVisit *visit)
{
	while (visit->offset < file->visits->len) {
		visit->line = g_array_index(file->visits, guint32, visit->offset++);
		if (!(visit->line & VISITOR_BIT))
			return TRUE;
		visit->test = visit->line & ~VISITOR_BIT;
	}
	return FALSE;
}

static void release(GArray *array)
{
	g_free(g_array_steal(array, NULL));
}

void tia_file_forget_visits(TiaFileCoverage *file)
{
	release(file->visits);
	file->visitor = TIA_NO_TEST;
}

void tia_file_absorb(TiaFileCoverage *file, TiaFileCoverage *from, const guint *tests)
{
	if (!file->lines->len) {
		g_array_append_vals(file->lines, from->lines->data, from->lines->len);
		file->settled_lines = from->settled_lines;
	} else {
		for (guint i = 0; i < from->lines->len; i++) {
			TiaLine line = tia_file_line(from, i);
			tia_file_add_line(file, tia_line_number(line), tia_line_ran(line));
		}
	}
	release(from->lines);
	if (!file->branches->len)
		file->settled_branches = from->settled_branches;
	g_array_append_vals(file->branches, from->branches->data, from->branches->len);
	release(from->branches);
	from->settled_lines = from->settled_branches = 0;
	for (TiaVisit visit = {0}; tia_visits_next(from, &visit);)
		tia_file_add_visit(file, tests[visit.test], visit.line);
	tia_file_forget_visits(from);
	tia_file_settle(file);
}

void tia_coverage_absorb(TiaCoverage *coverage, TiaCoverage *from)
{
	g_autofree guint *tests = g_new(guint, from->tests->len);
	for (guint i = 0; i < from->tests->len; i++)
		tests[i] = tia_coverage_add_test(coverage, from->tests->pdata[i]);
	TIA_EACH_NODE (node, from->files) {
		TiaFileCoverage *source = g_tree_node_value(node);
		TiaFileCoverage *file = tia_coverage_add_file(coverage, source->path);
		if (!file->blob)
			file->blob = g_strdup(source->blob);
		tia_file_absorb(file, source, tests);
	}
	for (guint i = 0; i < from->reports->len; i++)
		tia_coverage_add_report(coverage, from->reports->pdata[i]);
	coverage->is_truncated |= from->is_truncated;
}

void tia_ratio_add(TiaRatio *sum, TiaRatio part)
{
	sum->covered += part.covered;
	sum->total += part.total;
}

TiaCoverageTotals tia_file_totals(const TiaFileCoverage *file)
{
	TiaCoverageTotals totals = {.lines.total = file->lines->len};
	for (guint i = 0; i < file->lines->len; i++)
		totals.lines.covered += tia_line_ran(tia_file_line(file, i));

	/* One report may count the very branches of a line that another one names. */
	const TiaBranch *branches = (const TiaBranch *)file->branches->data;
	for (guint i = 0; i < file->branches->len;) {
		TiaRatio counted = {0};
		TiaRatio named = {0};
		for (guint line = branches[i].line;
		     i < file->branches->len && branches[i].line == line; i++)
			tia_ratio_add(branches[i].name ? &named : &counted,
				      (TiaRatio){branches[i].taken, branches[i].count});
		tia_ratio_add(&totals.branches, (TiaRatio){MAX(counted.covered, named.covered),
							   MAX(counted.total, named.total)});
	}
	return totals;
}

TiaCoverageTotals tia_coverage_totals(const TiaCoverage *coverage)
{
	TiaCoverageTotals totals = {0};
	TIA_EACH_NODE (node, coverage->files) {
		TiaCoverageTotals file = tia_file_totals(g_tree_node_value(node));
		tia_ratio_add(&totals.lines, file.lines);
		tia_ratio_add(&totals.branches, file.branches);
	}
	return totals;
}

double tia_ratio_percent(TiaRatio ratio)
{
	return 100.0 * (double)ratio.covered / (double)ratio.total;
}

char *tia_ratio_format(TiaRatio ratio)
{
	if (!ratio.total)
		return g_strdup("no data");
	guint tenths = 1000 * ratio.covered / ratio.total;
	return g_strdup_printf("%u.%u%%", tenths / 10, tenths % 10);
}

gboolean tia_coverage_has_edits(const TiaCoverage *coverage)
{
	TIA_EACH_NODE (node, coverage->edits)
		if (tia_coverage_find(coverage, g_tree_node_key(node)))
			return TRUE;
	return FALSE;
}

gboolean tia_coverage_withholds_content(const TiaCoverage *coverage)
{
	TIA_EACH_NODE (node, coverage->edits)
		if (tia_token_find(g_tree_node_key(node)) ||
		    tia_token_find(g_tree_node_value(node)))
			return TRUE;
	TIA_EACH_NODE (node, coverage->files)
		if (tia_token_find(((const TiaFileCoverage *)g_tree_node_value(node))->blob))
			return TRUE;
	return FALSE;
}

char *tia_coverage_label(const TiaCoverage *coverage)
{
	if (!coverage->is_stored)
		return g_strjoinv(", ", (char **)coverage->reports->pdata);
	return g_strdup_printf("coverage from %.7s%s", coverage->commit,
			       tia_coverage_has_edits(coverage) ? " with uncommitted changes" : "");
}
