/* coverage.py's data file. It lists what ran; statements.c works out what could have. */

#include "coverage/reader.h"

#include "inputs/database.h"

#define SCHEMA_VERSION 7

typedef struct {
	TiaReport *report;
	sqlite3 *database;
	GHashTable *files; /* id -> TiaFileCoverage */
	GHashTable *tests; /* id of a context -> index of a test */
} Data;

typedef gboolean (*RowReader)(Data *data, sqlite3_stmt *row, GError **error);

static gboolean read_rows(Data *data, const char *sql, RowReader read_row, GError **error)
{
	g_autoptr(sqlite3_stmt) row = NULL;
	int status = sqlite3_prepare_v2(data->database, sql, -1, &row, NULL);
	while (row && (status = sqlite3_step(row)) == SQLITE_ROW)
		if (!read_row(data, row, error))
			return FALSE;
	return status == SQLITE_DONE ||
	       tia_report_fail(data->report, error, "not a whole data file of coverage.py: %s",
			       sqlite3_errmsg(data->database));
}

static gpointer id_at(sqlite3_stmt *row, int column)
{
	return GINT_TO_POINTER(sqlite3_column_int(row, column));
}

static gboolean read_schema(Data *data, sqlite3_stmt *row, GError **error)
{
	int version = sqlite3_column_int(row, 0);
	return version == SCHEMA_VERSION ||
	       tia_report_fail(data->report, error,
			       "cannot read schema %d of coverage.py\n"
			       "hint: write a report with 'coverage lcov', and add that",
			       version);
}

static gboolean read_version(Data *data, sqlite3_stmt *row, GError **error G_GNUC_UNUSED)
{
	char *rest;
	guint major = g_ascii_strtoull(tia_database_text(row, 0), &rest, 10);
	guint minor = *rest ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
	data->report->coverage_py_version = major * 100 + minor;
	return TRUE;
}

static gboolean read_file(Data *data, sqlite3_stmt *row, GError **error G_GNUC_UNUSED)
{
	g_hash_table_insert(
		data->files, id_at(row, 0),
		tia_coverage_add_file(data->report->coverage, tia_database_text(row, 1)));
	return TRUE;
}

static gboolean read_context(Data *data, sqlite3_stmt *row, GError **error G_GNUC_UNUSED)
{
	guint test = tia_report_add_context(data->report, tia_database_text(row, 1));
	g_hash_table_insert(data->tests, id_at(row, 0), GUINT_TO_POINTER(test));
	return TRUE;
}

/* The row starts with the ids of a file and a context. */
static void add_run(Data *data, sqlite3_stmt *row, guint line)
{
	TiaFileCoverage *file = g_hash_table_lookup(data->files, id_at(row, 0));
	if (!file || !line)
		return;
	tia_file_add_line(file, line, TRUE);
	tia_file_add_visit(file, GPOINTER_TO_UINT(g_hash_table_lookup(data->tests, id_at(row, 1))),
			   line);
}

static gboolean read_bitmap(Data *data, sqlite3_stmt *row, GError **error)
{
	const guint8 *bits = sqlite3_column_blob(row, 2);
	gint64 count = (gint64)sqlite3_column_bytes(row, 2) * 8;
	if (!tia_report_check_line(data->report, count, error))
		return FALSE;
	for (guint line = 0; line < count; line++)
		if (bits[line / 8] >> line % 8 & 1)
			add_run(data, row, line);
	return TRUE;
}

/* A negative end of an arc stands for entering or leaving a function. */
static gboolean read_arc(Data *data, sqlite3_stmt *row, GError **error)
{
	for (int column = 2; column <= 3; column++) {
		gint64 line = MAX(sqlite3_column_int64(row, column), 0);
		if (!tia_report_check_line(data->report, line, error))
			return FALSE;
		add_run(data, row, line);
	}
	return TRUE;
}

gboolean tia_read_sqlite(TiaReport *report, GError **error)
{
	g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) tests = g_hash_table_new(NULL, NULL);
	Data data = {.report = report, .files = files, .tests = tests};
	report->lists_run_only = report->is_coverage_py = TRUE;
	/* A failure to open shows in the first query. */
	sqlite3_open_v2(report->path, &data.database, SQLITE_OPEN_READONLY, NULL);
	sqlite3_db_config(data.database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	gboolean ok = read_rows(&data, "SELECT version FROM coverage_schema", read_schema, error) &&
		      read_rows(&data, "SELECT value FROM meta WHERE key = 'version'", read_version,
				error) &&
		      read_rows(&data, "SELECT id, path FROM file", read_file, error) &&
		      read_rows(&data, "SELECT id, context FROM context", read_context, error) &&
		      read_rows(&data, "SELECT file_id, context_id, numbits FROM line_bits",
				read_bitmap, error) &&
		      read_rows(&data, "SELECT file_id, context_id, fromno, tono FROM arc",
				read_arc, error);
	sqlite3_close(data.database);
	return ok;
}
