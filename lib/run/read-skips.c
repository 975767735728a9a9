#include "run/read-skips.h"

#include "map/red.h"
#include "run/read-dependencies.h"
#include "select/skips.h"

/* Returns FALSE if the recorder could not tell. */
static gboolean read_kind(const char *name, TiaSkipKind *kind)
{
	static const char *const names[] = {[TIA_SKIP_BY_MARK] = "mark",
					    [TIA_SKIP_BY_HOOK] = "hook",
					    [TIA_SKIP_BY_OUTCOME] = "outcome",
					    [TIA_SKIP_BY_CODE] = "code"};
	for (*kind = 0; *kind < G_N_ELEMENTS(names); ++*kind)
		if (g_str_equal(name, names[*kind]))
			return TRUE;
	return FALSE;
}

static TiaSkips *skips_of(TiaReading *reading)
{
	if (!reading->skips)
		reading->skips = tia_skips_new(reading->map, &reading->snapshot->inputs,
					       reading->snapshot->project->settings);
	return reading->skips;
}

static void read_skipped_test(TiaReading *reading, const json_t *record)
{
	guint position =
		GPOINTER_TO_UINT(g_hash_table_lookup(reading->tests, tia_record_text(record, 1)));
	TiaTest *test = position ? tia_map_test(reading->map, position - 1) : NULL;
	if (!test || test->status != TIA_TEST_PASSED)
		return;
	TiaSkipKind kind;
	/* Code can skip a test because an earlier one has failed. */
	if (!read_kind(tia_record_text(record, 2), &kind) ||
	    (kind == TIA_SKIP_BY_CODE && tia_map_has_failure(reading->map)) ||
	    !tia_skip_of_test_stands(skips_of(reading), test, kind,
				     tia_read_set(reading, json_array_get(record, 3))))
		test->flags |= TIA_TEST_UNPROVEN_SKIP;
}

static void read_skipped_file(TiaReading *reading, const json_t *record)
{
	guint index = tia_map_find_file(reading->map, tia_record_text(record, 1));
	TiaFile *file = index == TIA_NO_FILE ? NULL : tia_map_file(reading->map, index);
	TiaSkipKind kind;
	gboolean is_known = read_kind(tia_record_text(record, 2), &kind);
	/* A conftest.py can skip its whole directory. */
	if (!file || !(file->flags & TIA_FILE_TESTS))
		reading->recording->has_unproven_skip |= !is_known || kind != TIA_SKIP_BY_OUTCOME;
	else if (!is_known || !tia_skip_of_file_stands(skips_of(reading), file, kind,
						       tia_record_number(record, 3)))
		file->flags |= TIA_FILE_UNPROVEN_SKIP;
}

static void read_deselections(TiaMap *map)
{
	gboolean is_asked = FALSE;
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		if (test->status != TIA_TEST_EXCLUDED)
			continue;
		if (!is_asked && tia_deselections_stand(map))
			return;
		is_asked = TRUE;
		tia_map_file(map, test->file)->flags |= TIA_FILE_UNPROVEN_SKIP;
	}
}

static void read_ignoring(TiaReading *reading)
{
	reading->recording->has_unproven_skip |= !tia_ignored_files_stand(skips_of(reading));
}

void tia_read_skip(const char *type, const json_t *record, gpointer reading)
{
	if (g_str_equal(type, "skip"))
		read_skipped_test(reading, record);
	if (g_str_equal(type, "collected"))
		read_deselections(((TiaReading *)reading)->map);
	if (g_str_equal(type, "awaits"))
		g_hash_table_insert(((TiaReading *)reading)->recording->awaiting,
				    g_strdup(tia_record_text(record, 1)),
				    g_strdup(tia_record_text(record, 2)));
	if (g_str_equal(type, "ignores"))
		read_ignoring(reading);
	if (g_str_equal(type, "skipped file"))
		read_skipped_file(reading, record);
}
