#include "run/log.h"

#include "base/strings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gboolean is_listing(const char *line)
{
	for (const char *const *start =
		     TIA_STRV("[\"test\"", "[\"statement\"", "[\"fills\"", "[\"grown\"");
	     *start; start++)
		if (g_str_has_prefix(line, *start))
			return TRUE;
	return FALSE;
}

static void each_record(const char *path, gboolean wants_listings, TiaRecordFunc func,
			gpointer data)
{
	FILE *file = fopen(path, "rb");
	if (!file)
		return;
	char *line = NULL;
	size_t capacity = 0;
	for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
		g_autoptr(json_t) record = is_listing(line) == wants_listings
						   ? json_loadb(line, length, JSON_ALLOW_NUL, NULL)
						   : NULL;
		if (json_is_array(record))
			func(tia_record_text(record, 0), record, data);
	}
	free(line);
	(void)fclose(file);
}

static void read_record(const char *type, const json_t *record, gpointer data)
{
	TiaLog *log = data;
	gpointer number = GUINT_TO_POINTER(tia_record_number(record, 1));
	if (g_str_equal(type, "dependency")) {
		/* The numbers in a child's log come from several processes, and may clash. */
		if (log->is_child)
			number = GUINT_TO_POINTER(g_hash_table_size(log->sightings));
		TiaSighting sighting = {
			g_string_chunk_insert_const(log->strings, tia_record_text(record, 2)),
			g_string_chunk_insert_const(log->strings, tia_record_text(record, 3)),
			tia_record_number(record, 4), NULL};
		g_hash_table_insert(log->sightings, number, g_memdup2(&sighting, sizeof sighting));
		return;
	}
	json_array_append(log->notes, (json_t *)record);
	TiaSighting *shared =
		g_str_equal(type, "scope") ? g_hash_table_lookup(log->sightings, number) : NULL;
	if (shared)
		shared->members = json_array_get(record, 2);
	log->is_worker |= g_str_equal(type, "worker");
	log->is_complete |= g_str_equal(type, "session");
}

static void log_free(gpointer data)
{
	TiaLog *log = data;
	g_string_chunk_free(log->strings);
	json_decref(log->notes);
	g_hash_table_unref(log->sightings);
	g_free(log->path);
	g_free(log);
}

GHashTable *tia_logs_read(const char *dir)
{
	GHashTable *logs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, log_free);
	g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		gboolean is_child = g_str_has_prefix(name, "child-");
		if (!is_child && !g_str_has_prefix(name, "pytest-"))
			continue;
		TiaLog *log = g_new0(TiaLog, 1);
		log->path = g_build_filename(dir, name, NULL);
		log->is_child = is_child;
		log->sightings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		log->notes = json_array();
		log->strings = g_string_chunk_new(1 << 12);
		each_record(log->path, FALSE, read_record, log);
		g_hash_table_insert(logs, g_strdup(name), log);
	}
	return logs;
}

void tia_log_each_listing(const TiaLog *log, TiaRecordFunc func, gpointer data)
{
	each_record(log->path, TRUE, func, data);
}

void tia_log_file_each(const char *path, TiaRecordFunc func, gpointer data)
{
	each_record(path, FALSE, func, data);
}

TiaLog *tia_log_of_child(GHashTable *logs, const TiaSighting *sighting)
{
	g_autofree char *name = g_str_equal(sighting->kind, "child")
					? g_strndup(sighting->key, strcspn(sighting->key, " "))
					: NULL;
	return name ? g_hash_table_lookup(logs, name) : NULL;
}

void tia_log_each_note(const TiaLog *log, TiaRecordFunc func, gpointer data)
{
	for (gsize i = 0; i < json_array_size(log->notes); i++) {
		const json_t *record = json_array_get(log->notes, i);
		func(tia_record_text(record, 0), record, data);
	}
}
