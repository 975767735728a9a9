#include "static/failing.h"

static void create_table(TiaDatabase *database)
{
	tia_database_run(database,
			 "CREATE TABLE IF NOT EXISTS failing (profile TEXT, test TEXT, path TEXT,"
			 " PRIMARY KEY (profile, test))",
			 "");
}

static void add(TiaProject *project, const char *test, const char *path)
{
	tia_database_run(project->database, "REPLACE INTO failing VALUES (?, ?, ?)", "ttt",
			 project->profile, test, path);
}

/* It has passed, or its file was collected as a whole and no longer holds it. */
static gboolean is_settled(const TiaMap *recorded, GHashTable *tests, const char *id,
			   const char *path)
{
	const TiaTest *test = g_hash_table_lookup(tests, id);
	if (test)
		return test->status == TIA_TEST_PASSED;
	guint file = tia_map_find_file(recorded, path);
	return file != TIA_NO_FILE && (tia_map_file(recorded, file)->flags &
				       (TIA_FILE_TESTS | TIA_FILE_UNCOLLECTED)) == TIA_FILE_TESTS;
}

static GPtrArray *find_settled(TiaProject *project, const TiaMap *recorded)
{
	g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < recorded->tests->len; i++)
		g_hash_table_insert(tests, (char *)tia_map_test(recorded, i)->id,
				    tia_map_test(recorded, i));
	GPtrArray *settled = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(sqlite3_stmt) row = tia_database_query(
		project->database, "SELECT test, path FROM failing WHERE profile = ?", "t",
		project->profile);
	while (tia_database_next(project->database, row))
		if (is_settled(recorded, tests, tia_database_text(row, 0),
			       tia_database_text(row, 1)))
			g_ptr_array_add(settled, g_strdup(tia_database_text(row, 0)));
	return settled;
}

void tia_failing_update(TiaProject *project, const TiaMap *recorded)
{
	create_table(project->database);
	g_autoptr(GPtrArray) settled = find_settled(project, recorded);
	tia_database_run(project->database, "BEGIN", "");
	for (guint i = 0; i < settled->len; i++)
		tia_database_run(project->database,
				 "DELETE FROM failing WHERE profile = ? AND test = ?", "tt",
				 project->profile, settled->pdata[i]);
	for (guint i = 0; i < recorded->tests->len; i++) {
		const TiaTest *test = tia_map_test(recorded, i);
		if (test->status == TIA_TEST_FAILED)
			add(project, test->id, tia_map_file(recorded, test->file)->path);
	}
	for (guint i = 0; i < recorded->files->len; i++) {
		const TiaFile *file = tia_map_file(recorded, i);
		if (file->flags & TIA_FILE_RAISED && file->flags & TIA_FILE_UNCOLLECTED)
			add(project, file->path, file->path);
	}
	tia_database_run(project->database, "COMMIT", "");
}

GPtrArray *tia_failing_files(TiaProject *project, const TiaMap *map)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	create_table(project->database);
	g_autoptr(sqlite3_stmt) row = tia_database_query(
		project->database, "SELECT DISTINCT path FROM failing WHERE profile = ?", "t",
		project->profile);
	while (tia_database_next(project->database, row))
		g_ptr_array_add(paths, g_strdup(tia_database_text(row, 0)));
	for (guint i = 0; map && i < map->tests->len; i++)
		if (tia_map_test(map, i)->status == TIA_TEST_FAILED)
			g_ptr_array_add(
				paths,
				g_strdup(tia_map_file(map, tia_map_test(map, i)->file)->path));
	return paths;
}
