#include "store/history.h"

#define RUNS_KEPT "10000"
#define FAILURE_SECONDS_KEPT ((gint64)30 * 24 * 60 * 60)

TiaPastRun tia_history_entry(const TiaPlan *plan, const char *head)
{
	TiaTotals totals = tia_plan_totals(plan);
	TiaPastRun run = {.time = g_get_real_time() / G_USEC_PER_SEC,
			  .selected = totals.selected,
			  .known = totals.known,
			  .spent_seconds = totals.selected_seconds,
			  .known_seconds = totals.known_seconds};
	g_strlcpy(run.head, head, sizeof run.head);
	return run;
}

void tia_history_add(TiaDatabase *database, const char *profile, const TiaPastRun *run)
{
	tia_database_run(database, "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
			 "titiiiiii", profile, run->time, run->head, (gint64)run->is_audit,
			 (gint64)run->selected, (gint64)run->known,
			 (gint64)(run->spent_seconds * G_USEC_PER_SEC),
			 (gint64)(run->known_seconds * G_USEC_PER_SEC), (gint64)run->escaped);
	tia_database_run(
		database,
		"DELETE FROM runs WHERE NOT is_audit AND rowid <= last_insert_rowid() - " RUNS_KEPT,
		"");
}

/* It is kept as a run on no commit. */
void tia_history_add_cost(TiaDatabase *database, const char *profile, double seconds)
{
	tia_history_add(database, profile,
			&(TiaPastRun){.time = g_get_real_time() / G_USEC_PER_SEC,
				      .spent_seconds = seconds});
}

double tia_history_saved_seconds(TiaDatabase *database, const char *profile)
{
	g_autoptr(sqlite3_stmt) row =
		tia_database_query(database,
				   "SELECT total(known_micros - selected_micros) FROM runs WHERE "
				   "profile = ? AND NOT is_audit",
				   "t", profile);
	return tia_database_next(database, row) ? sqlite3_column_double(row, 0) / G_USEC_PER_SEC
						: 0;
}

GArray *tia_history_list(TiaDatabase *database, const char *profile)
{
	GArray *runs = g_array_new(FALSE, FALSE, sizeof(TiaPastRun));
	g_autoptr(sqlite3_stmt) row =
		tia_database_query(database,
				   "SELECT time, head, is_audit, selected, known, selected_micros, "
				   "known_micros, escaped"
				   " FROM runs WHERE profile = ? AND head != '' ORDER BY rowid",
				   "t", profile);
	while (tia_database_next(database, row)) {
		TiaPastRun run = {
			.time = sqlite3_column_int64(row, 0),
			.is_audit = sqlite3_column_int(row, 2),
			.selected = sqlite3_column_int(row, 3),
			.known = sqlite3_column_int(row, 4),
			.spent_seconds = sqlite3_column_double(row, 5) / G_USEC_PER_SEC,
			.known_seconds = sqlite3_column_double(row, 6) / G_USEC_PER_SEC,
			.escaped = sqlite3_column_int(row, 7),
		};
		g_strlcpy(run.head, tia_database_text(row, 1), sizeof run.head);
		g_array_append_val(runs, run);
	}
	return runs;
}

TiaHistoryTotals tia_history_totals(TiaDatabase *database, const char *profile, gboolean of_audits)
{
	g_autoptr(GArray) runs = tia_history_list(database, profile);
	TiaHistoryTotals totals = {0};
	for (guint i = 0; i < runs->len; i++) {
		const TiaPastRun *past = &g_array_index(runs, TiaPastRun, i);
		if (!past->is_audit != !of_audits)
			continue;
		totals.count++;
		totals.percent_selected += past->known ? 100.0 * past->selected / past->known : 0;
		totals.escaped += past->escaped;
	}
	totals.percent_selected /= MAX(totals.count, 1);
	return totals;
}

void tia_history_add_failures(TiaDatabase *database, const char *profile, const GPtrArray *ids)
{
	if (!ids->len)
		return;
	gint64 now = g_get_real_time() / G_USEC_PER_SEC;
	tia_database_run(database, "BEGIN IMMEDIATE", "");
	for (guint i = 0; i < ids->len; i++)
		tia_database_run(database, "REPLACE INTO failures VALUES (?, ?, ?)", "tti", profile,
				 (const char *)ids->pdata[i], now);
	tia_database_run(database, "DELETE FROM failures WHERE time < ?", "i",
			 now - FAILURE_SECONDS_KEPT);
	tia_database_run(database, "COMMIT", "");
}

GHashTable *tia_history_failures(TiaDatabase *database, const char *profile)
{
	GHashTable *ranks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(sqlite3_stmt) row = tia_database_query(
		database, "SELECT test FROM failures WHERE profile = ? ORDER BY rowid DESC", "t",
		profile);
	for (guint rank = 1; tia_database_next(database, row); rank++)
		g_hash_table_insert(ranks, g_strdup(tia_database_text(row, 0)),
				    GUINT_TO_POINTER(rank));
	return ranks;
}
