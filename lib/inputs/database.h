#ifndef TIA_INPUTS_DATABASE_H
#define TIA_INPUTS_DATABASE_H

#include "git/repo.h"

#include <sqlite3.h>

/*
 * The SQLite file under the git directory, which all work trees share. Losing it loses only speed
 * and local history, so nothing here fails: a statement that cannot run yields no rows.
 */
typedef struct TiaDatabase TiaDatabase;

TiaDatabase *tia_database_open(const TiaRepo *repo);
void tia_database_free(TiaDatabase *database);

/* The directory that holds the file, and whatever else git tia keeps for this repository. */
const char *tia_database_dir(const TiaDatabase *database);

/*
 * Prepares a statement. Each letter of `types` binds one argument: t for text, i for a gint64,
 * b for a GBytes, and c for one that gets a checksum. They must outlive the statement.
 */
sqlite3_stmt *tia_database_query(TiaDatabase *database, const char *sql, const char *types, ...);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)
/* Moves to the next row, if there is one. */
gboolean tia_database_next(TiaDatabase *database, sqlite3_stmt *statement);
/* Runs a statement to its end. Returns whether it worked. */
gboolean tia_database_run(TiaDatabase *database, const char *sql, const char *types, ...);

GBytes *tia_database_bytes(sqlite3_stmt *row, int column);
/* What was bound as c, or NULL if it is damaged. SQLite itself does not check inside a value. */
GBytes *tia_database_checked(sqlite3_stmt *row, int column);
/* Borrowed until the next row; "" for NULL. */
const char *tia_database_text(sqlite3_stmt *row, int column);

#endif
