/* The body of a note. It gets a true checksum, and what decodes goes on into planning. */

#include "fuzz.h"

#include "base/path.h"
#include "map/codec.h"
#include "map/envelope.h"
#include "map/merge.h"
#include "report/explain.h"
#include "report/listing.h"
#include "report/markdown.h"
#include "report/summary.h"
#include "report/text.h"
#include "select/impact.h"
#include "store/seal.h"

#include <stdlib.h>
#include <string.h>

static void check_storable(const TiaMap *map)
{
	g_autoptr(TiaMap) shared = tia_map_seal(map, fuzz_snapshot());
	g_autoptr(GBytes) note = tia_map_encode(shared);
	g_autoptr(TiaMap) read = tia_map_decode(note, FALSE, NULL);
	g_assert_nonnull(read);
	g_autoptr(GBytes) again = tia_map_encode(read);
	g_assert_true(g_bytes_equal(note, again));
}

/* As pytest would take them, even after a shell has split them into words. */
static void check_arguments(const TiaPlan *plan)
{
	g_autoptr(GPtrArray) arguments = tia_report_arguments(plan, "", FALSE, FALSE);
	for (guint i = 0; arguments && i < arguments->len; i++) {
		g_auto(GStrv) words = g_strsplit_set(arguments->pdata[i], " \t\n", -1);
		for (char **word = words; *word; word++) {
			g_assert_true(**word != '-' && **word != '@');
			g_autofree char *path = tia_path_of_test(*word);
			path[strcspn(path, "[")] = '\0';
			g_autofree char *absolute = g_canonicalize_filename(path, "/a\n/b\n");
			g_assert_nonnull(tia_path_below("/a\n/b\n", absolute));
		}
	}
}

static void check_reports(const TiaPlan *plan, const TiaMap *map)
{
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);
	tia_report_summary(out, plan, "", TRUE);
	tia_report_explain(out, plan, map, "shop.py");
	tia_report_explain(out, plan, map, "test_shop.py");
	g_autoptr(json_t) json = tia_report_json(plan, TRUE);
	g_assert_nonnull(json);
	tia_print_json(out, json, 0);
	g_autoptr(GString) page = tia_report_markdown(plan, NULL, G_MAXSIZE);
	fputs(page->str, out);
	(void)fclose(out);
	g_assert_true(g_utf8_validate_len(text, length, NULL));
	for (const char *at = text; *at; at = g_utf8_next_char(at))
		g_assert_true(*at == '\n' || !g_unichar_iscntrl(g_utf8_get_char(at)));
	free(text);
}

void fuzz_use_map(const TiaMap *map)
{
	check_storable(map);
	TiaSnapshot *snapshot = fuzz_snapshot();
	g_autoptr(TiaImpact) impact =
		tia_impact_new(map, &snapshot->inputs, snapshot->project->settings);
	check_arguments(tia_impact_plan(impact));
	check_reports(tia_impact_plan(impact), map);
	g_autoptr(TiaMap) advanced = tia_impact_advance(impact);
	/* A run merges its recording with what was known, whether or not the two agree. */
	g_autoptr(TiaMap) merged = tia_map_merge(
		advanced, map, tia_map_agree(advanced, map) ? TIA_MERGE_PEERS : TIA_MERGE_RUN);
	check_storable(merged);
}

void fuzz_map(GBytes *input)
{
	/* Taken as a whole note, the input tries the envelope. */
	g_autoptr(TiaMap) map = tia_map_decode(input, FALSE, NULL);
	g_autoptr(GBytes) note = tia_envelope_seal(input, NULL);
	map = tia_map_unseal(map ? map : tia_map_decode(note, FALSE, NULL), fuzz_snapshot());
	if (map)
		fuzz_use_map(map);
}
