#include "git/note-times.h"

/* Fetched times are capped, so that adding to one cannot overflow. */
static gint64 time_of(const json_t *object, const char *key)
{
	return CLAMP(json_integer_value(json_object_get(object, key)), 0, G_MAXINT64 / 2);
}

TiaNoteTimes *tia_note_times_decode(GBytes *stored)
{
	g_autoptr(json_t) root = stored ? json_loadb(g_bytes_get_data(stored, NULL),
						     g_bytes_get_size(stored), 0, NULL)
					: NULL;
	json_t *written = json_object_get(root, "written");
	TiaNoteTimes *times = g_new(TiaNoteTimes, 1);
	*times = (TiaNoteTimes){time_of(root, "pruned"), time_of(root, "horizon"),
				json_is_object(written) ? json_incref(written) : json_object()};
	return times;
}

char *tia_note_times_encode(const TiaNoteTimes *times, GHashTable *commits)
{
	json_t *written = json_object();
	GHashTableIter each;
	g_hash_table_iter_init(&each, commits);
	for (gpointer commit; g_hash_table_iter_next(&each, &commit, NULL);)
		json_object_set_new(written, commit, json_integer(tia_note_time(times, commit)));
	g_autoptr(json_t) root =
		json_pack("{sI sI so}", "pruned", (json_int_t)times->pruned, "horizon",
			  (json_int_t)times->horizon, "written", written);
	return json_dumps(root, JSON_SORT_KEYS | JSON_INDENT(1));
}

void tia_note_times_free(TiaNoteTimes *times)
{
	json_decref(times->written);
	g_free(times);
}

gint64 tia_note_time(const TiaNoteTimes *times, const char *commit)
{
	return time_of(times->written, commit);
}

void tia_note_times_advance(TiaNoteTimes *times, const char *commit, gint64 time)
{
	if (time > tia_note_time(times, commit))
		json_object_set_new(times->written, commit, json_integer(time));
}
