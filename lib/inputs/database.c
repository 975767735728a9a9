#include "inputs/database.h"

#include "base/error.h"

#include <glib/gstdio.h>
#include <string.h>
#include <zlib.h>

#define BUSY_MILLISECONDS 10000

struct TiaDatabase {
	char *dir;
	char *file;
	sqlite3 *sqlite;
	gboolean has_complained;
};

static const char schema[] =
	"PRAGMA synchronous = OFF;"
	"CREATE TABLE IF NOT EXISTS outlines (blob TEXT PRIMARY KEY, version INTEGER, data BLOB);"
	"CREATE TABLE IF NOT EXISTS probes (command TEXT PRIMARY KEY, stamp INTEGER, answer TEXT,"
	" packages TEXT);"
	"CREATE TABLE IF NOT EXISTS installed (package TEXT PRIMARY KEY, stamp INTEGER,"
	" packaged INTEGER, edited INTEGER);"
	"CREATE TABLE IF NOT EXISTS maps (id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT,"
	" head TEXT, notes TEXT, environment INTEGER, manifest BLOB, data BLOB);"
	"CREATE TABLE IF NOT EXISTS surveys (key INTEGER PRIMARY KEY, time INTEGER, data BLOB);"
	"CREATE TABLE IF NOT EXISTS ways (key INTEGER PRIMARY KEY, time INTEGER, data BLOB);"
	"CREATE TABLE IF NOT EXISTS runs (profile TEXT, time INTEGER, head TEXT, is_audit INTEGER,"
	" selected INTEGER, known INTEGER, selected_micros INTEGER, known_micros INTEGER,"
	" escaped INTEGER);"
	"CREATE TABLE IF NOT EXISTS failures (profile TEXT, test TEXT, time INTEGER,"
	" PRIMARY KEY (profile, test));";

static int connect_to(TiaDatabase *database, const char *file)
{
	sqlite3_close_v2(database->sqlite);
	sqlite3_open(file, &database->sqlite);
	sqlite3_busy_timeout(database->sqlite, BUSY_MILLISECONDS);
	return sqlite3_exec(database->sqlite, schema, NULL, NULL, NULL);
}

static gboolean is_damage(int code)
{
	return code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
}

static void complain(TiaDatabase *database, int code)
{
	if (database->has_complained)
		return;
	database->has_complained = TRUE;
	if (is_damage(code) && g_unlink(database->file) == 0)
		tia_notice("%s was damaged, and starts afresh", database->file);
	else
		tia_notice("cannot use %s: %s", database->file, sqlite3_errstr(code));
}

TiaDatabase *tia_database_open(const TiaRepo *repo)
{
	TiaDatabase *database = g_new0(TiaDatabase, 1);
	database->dir = g_build_filename(repo->common_dir, "tia", NULL);
	database->file = g_build_filename(database->dir, "state.sqlite", NULL);
	g_mkdir_with_parents(database->dir, 0777);
	int code = connect_to(database, database->file);
	if (code == SQLITE_OK)
		return database;
	complain(database, code);
	if (!is_damage(code) || connect_to(database, database->file) != SQLITE_OK)
		connect_to(database, ":memory:");
	return database;
}

void tia_database_free(TiaDatabase *database)
{
	sqlite3_close_v2(database->sqlite);
	g_free(database->file);
	g_free(database->dir);
	g_free(database);
}

const char *tia_database_dir(const TiaDatabase *database)
{
	return database->dir;
}

static void bind_checked(sqlite3_stmt *statement, int index, GBytes *bytes)
{
	gsize size;
	const void *data = g_bytes_get_data(bytes, &size);
	guint32 checksum = crc32_z(0, data, size);
	GByteArray *checked = g_byte_array_append(g_byte_array_new(), data, size);
	g_byte_array_append(checked, (const guint8 *)&checksum, sizeof checksum);
	sqlite3_bind_blob64(statement, index, g_byte_array_free(checked, FALSE),
			    size + sizeof checksum, g_free);
}

static sqlite3_stmt *prepare(TiaDatabase *database, const char *sql, const char *types,
			     va_list values)
{
	sqlite3_stmt *statement = NULL;
	int code = sqlite3_prepare_v2(database->sqlite, sql, -1, &statement, NULL);
	if (code != SQLITE_OK) {
		complain(database, code);
		return NULL;
	}
	for (int i = 0; types[i]; i++) {
		if (types[i] == 't') {
			sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1,
					  SQLITE_STATIC);
		} else if (types[i] == 'i') {
			sqlite3_bind_int64(statement, i + 1, va_arg(values, gint64));
		} else if (types[i] == 'c') {
			bind_checked(statement, i + 1, va_arg(values, GBytes *));
		} else {
			GBytes *bytes = va_arg(values, GBytes *);
			sqlite3_bind_blob64(statement, i + 1, g_bytes_get_data(bytes, NULL),
					    g_bytes_get_size(bytes), SQLITE_STATIC);
		}
	}
	return statement;
}

sqlite3_stmt *tia_database_query(TiaDatabase *database, const char *sql, const char *types, ...)
{
	va_list values;
	va_start(values, types);
	sqlite3_stmt *statement = prepare(database, sql, types, values);
	va_end(values);
	return statement;
}

static int step(TiaDatabase *database, sqlite3_stmt *statement)
{
	int code = statement ? sqlite3_step(statement) : SQLITE_ERROR;
	if (code != SQLITE_ROW && code != SQLITE_DONE)
		complain(database, code);
	return code;
}

gboolean tia_database_next(TiaDatabase *database, sqlite3_stmt *statement)
{
	return step(database, statement) == SQLITE_ROW;
}

gboolean tia_database_run(TiaDatabase *database, const char *sql, const char *types, ...)
{
	va_list values;
	va_start(values, types);
	g_autoptr(sqlite3_stmt) statement = prepare(database, sql, types, values);
	va_end(values);
	return step(database, statement) == SQLITE_DONE;
}

GBytes *tia_database_bytes(sqlite3_stmt *row, int column)
{
	const void *data = sqlite3_column_blob(row, column);
	return g_bytes_new(data, sqlite3_column_bytes(row, column));
}

GBytes *tia_database_checked(sqlite3_stmt *row, int column)
{
	const guint8 *data = sqlite3_column_blob(row, column);
	gsize size = sqlite3_column_bytes(row, column);
	if (size < sizeof(guint32))
		return NULL;
	size -= sizeof(guint32);
	guint32 checksum = crc32_z(0, data, size);
	return memcmp(data + size, &checksum, sizeof checksum) == 0 ? g_bytes_new(data, size)
								    : NULL;
}

const char *tia_database_text(sqlite3_stmt *row, int column)
{
	const char *text = (const char *)sqlite3_column_text(row, column);
	return text ? text : "";
}
