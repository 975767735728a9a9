/* A coverage report, and the body of a coverage note. */

#include "fuzz.h"

#include "base/path.h"
#include "coverage/codec.h"
#include "coverage/reader.h"
#include "map/envelope.h"

static void check_file(const TiaFileCoverage *file)
{
	guint last = 0;
	for (guint i = 0; i < file->lines->len; i++) {
		guint line = tia_line_number(tia_file_line(file, i));
		g_assert_true(line > last && line <= TIA_MAX_LINE);
		last = line;
	}
	TiaCoverageTotals totals = tia_file_totals(file);
	g_assert_cmpuint(totals.branches.covered, <=, totals.branches.total);
}

/* Moves it into paths of a repository, as `coverage add` does, and reads its note back. */
static void check_storable(TiaCoverage *coverage)
{
	g_autoptr(TiaCoverage) matched = tia_coverage_new();
	g_autofree guint *tests = g_new(guint, coverage->tests->len);
	for (guint i = 0; i < coverage->tests->len; i++)
		tests[i] = tia_coverage_add_test(matched, coverage->tests->pdata[i]);
	TIA_EACH_NODE (node, coverage->files) {
		TiaFileCoverage *from = g_tree_node_value(node);
		check_file(from);
		TiaFileCoverage *file = tia_coverage_add_file(matched, *from->path % 2 ? "a" : "b");
		if (!file->blob)
			file->blob = g_strdup("0a");
		tia_file_absorb(file, from, tests);
		check_file(file);
	}
	g_autoptr(GBytes) note = tia_coverage_encode(matched, NULL);
	g_autoptr(TiaCoverage) read = tia_coverage_decode(note, NULL);
	g_assert_nonnull(read);
	g_autoptr(GBytes) again = tia_coverage_encode(read, NULL);
	g_assert_true(g_bytes_equal(note, again));
}

void fuzz_coverage_note(GBytes *input)
{
	g_autoptr(GBytes) note = tia_envelope_seal(input, NULL);
	TiaCoverageTotals totals;
	gboolean has_edits;
	gboolean has_totals = tia_coverage_decode_totals(note, &totals, &has_edits);
	g_autoptr(TiaCoverage) coverage = tia_coverage_decode(note, NULL);
	if (!coverage)
		return;
	g_assert_true(has_totals);
	TIA_EACH_NODE (node, coverage->files)
		g_assert_true(tia_path_is_inside(g_tree_node_key(node)));
	check_storable(coverage);
}

/* The target is named after the format. Half of the inputs have to be recognised. */
void fuzz_coverage_report(GBytes *input)
{
	gsize size = g_bytes_get_size(input);
	g_autofree char *path = g_build_filename(fuzz_scratch(), "report", NULL);
	fuzz_write(path, g_bytes_get_data(input, NULL), size);
	g_autoptr(GError) error = NULL;
	g_autoptr(TiaReport) report =
		tia_report_read(path, "report", size % 2 ? NULL : g_getenv("FUZZ_TARGET"), &error);
	g_assert_true(!report != !error);
	if (report)
		check_storable(report->coverage);
}
