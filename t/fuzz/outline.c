/* A source file, for everything that parses one; and an outline from the cache. */

#include "fuzz.h"

#include "coverage/statements.h"
#include "source/codec.h"
#include "source/cython-units.h"
#include "source/parse.h"

static void check_outline(const TiaOutline *outline)
{
	for (guint i = 0; i < outline->n_units; i++) {
		guint owner = tia_outline_owner(outline, i);
		g_assert_true(owner == TIA_NO_UNIT || owner < i);
		g_free(tia_outline_label(outline, i));
	}
	g_autoptr(GBytes) stored = tia_outline_encode(outline);
	g_autoptr(TiaOutline) read =
		tia_outline_decode(g_bytes_get_data(stored, NULL), g_bytes_get_size(stored));
	g_assert_nonnull(read);
	g_autoptr(GBytes) again = tia_outline_encode(read);
	g_assert_true(g_bytes_equal(stored, again));
}

static void list_statements(const char *source, gsize length)
{
	static TiaExclusions *exclusions;
	if (!exclusions)
		exclusions = tia_exclusions_load(fuzz_snapshot(), G_MAXUINT, NULL);
	g_autoptr(GString) text = g_string_new_len(source, (gssize)length);
	g_autoptr(TiaCoverage) coverage = tia_coverage_new();
	TiaFileCoverage *file = tia_coverage_add_file(coverage, "a.py");
	for (guint line = 1; line < 20; line += 2) {
		tia_file_add_line(file, line, TRUE);
		tia_file_add_visit(file, TIA_NO_TEST, line);
	}
	tia_file_list_statements(file, text, exclusions);
}

void fuzz_outline(GBytes *input)
{
	gsize length = g_bytes_get_size(input);
	const char *source = length ? g_bytes_get_data(input, NULL) : "";
	g_autoptr(TiaOutline) outline = tia_outline_parse(source, length);
	check_outline(outline);
	g_ptr_array_unref(tia_cython_units(source, length));
	/* It is slow to parse again what has just failed to. */
	if (!outline->n_units || outline->units->shape.kind != TIA_UNIT_OPAQUE || length < 256)
		list_statements(source, length);
}

void fuzz_outline_cache(GBytes *input)
{
	g_autoptr(TiaOutline) outline =
		tia_outline_decode(g_bytes_get_data(input, NULL), g_bytes_get_size(input));
	if (outline)
		check_outline(outline);
}
