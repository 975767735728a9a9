#include "git/note-times.h"

/* Leaves room to count on from any time that a fetched ledger gives. */
static gint64 time_of(const json_t *object, const char *key)
{
	return CLAMP(json_integer_value(json_object_get(object, key)), 0, G_MAXINT64 / 2);
}

TiaLedger *tia_ledger_decode(GBytes *stored)
{
	g_autoptr(json_t) root = stored ? json_loadb(g_bytes_get_data(stored, NULL),
						     g_bytes_get_size(stored), 0, NULL)
					: NULL;
	json_t *written = json_object_get(root, "written");
	TiaLedger *ledger = g_new(TiaLedger, 1);
	*ledger = (TiaLedger){time_of(root, "pruned"), time_of(root, "horizon"),
			      json_is_object(written) ? json_incref(written) : json_object()};
	return ledger;
}

char *tia_ledger_encode(const TiaLedger *ledger, GHashTable *commits)
{
	json_t *written = json_object();
	GHashTableIter each;
	g_hash_table_iter_init(&each, commits);
	for (gpointer commit; g_hash_table_iter_next(&each, &commit, NULL);)
		json_object_set_new(written, commit, json_integer(tia_ledger_time(ledger, commit)));
	g_autoptr(json_t) root =
		json_pack("{sI sI so}", "pruned", (json_int_t)ledger->pruned, "horizon",
			  (json_int_t)ledger->horizon, "written", written);
	return json_dumps(root, JSON_SORT_KEYS | JSON_INDENT(1));
}

void tia_ledger_free(TiaLedger *ledger)
{
	json_decref(ledger->written);
	g_free(ledger);
}

gint64 tia_ledger_time(const TiaLedger *ledger, const char *commit)
{
	return time_of(ledger->written, commit);
}

void tia_ledger_advance(TiaLedger *ledger, const char *commit, gint64 time)
{
	if (time > tia_ledger_time(ledger, commit))
		json_object_set_new(ledger->written, commit, json_integer(time));
}
