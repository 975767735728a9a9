/* Outlines of the tree's sources: from SQLite by blob id, or else parsed on all cores. */

#include "inputs/snapshot.h"

#include "base/progress.h"
#include "source/codec.h"
#include "source/parse.h"

#include <string.h>

/* So many sources are held in memory at a time. */
#define BATCH 512
#define TITLE "outlining sources"

typedef struct {
	const char *path;
	const char *blob; /* NULL if the outline is not to be cached */
	gboolean is_from_disk;
	GBytes *source;
	TiaOutline *outline;
	GBytes *encoded;
} Job;

static gboolean hashes_to(const char *blob, const char *data, gsize length)
{
	g_autofree char *id = tia_blob_id(data, length);
	return g_str_equal(id, blob);
}

/* The file may have been edited since git listed it. */
static gboolean is_blob(const char *blob, const char *data, gsize length)
{
	if (hashes_to(blob, data, length))
		return TRUE;
	g_autoptr(GString) unix_text = g_string_new_len(data, (gssize)length);
	return g_string_replace(unix_text, "\r\n", "\n", 0) &&
	       hashes_to(blob, unix_text->str, unix_text->len);
}

static void parse(gpointer data, gpointer unused G_GNUC_UNUSED)
{
	Job *job = data;
	gsize length = g_bytes_get_size(job->source);
	const char *source = length ? g_bytes_get_data(job->source, NULL) : "";
	job->outline = tia_outline_parse(source, length);
	if (job->blob && (!job->is_from_disk || is_blob(job->blob, source, length)))
		job->encoded = tia_outline_encode(job->outline);
	g_bytes_unref(job->source);
}

static void parse_all(TiaSnapshot *snapshot, GArray *jobs)
{
	if (!jobs->len)
		return;
	GThreadPool *pool =
		jobs->len > 1
			? g_thread_pool_new(parse, NULL, (int)g_get_num_processors(), FALSE, NULL)
			: NULL;
	for (guint i = 0; i < jobs->len; i++)
		if (pool)
			g_thread_pool_push(pool, &g_array_index(jobs, Job, i), NULL);
		else
			parse(&g_array_index(jobs, Job, i), NULL);
	if (pool)
		g_thread_pool_free(pool, FALSE, TRUE);

	TiaDatabase *database = snapshot->project->database;
	tia_database_run(database, "BEGIN IMMEDIATE", "");
	for (guint i = 0; i < jobs->len; i++) {
		const Job *job = &g_array_index(jobs, Job, i);
		g_hash_table_insert(snapshot->outlines, g_strdup(job->path), job->outline);
		g_autoptr(GBytes) encoded = job->encoded;
		if (encoded)
			tia_database_run(database, "REPLACE INTO outlines VALUES (?, ?, ?)", "tic",
					 job->blob, (gint64)TIA_OUTLINE_VERSION, encoded);
	}
	tia_database_run(database, "COMMIT", "");
	g_array_set_size(jobs, 0);
}

static TiaOutline *cached(TiaDatabase *database, sqlite3_stmt *query, const char *blob)
{
	sqlite3_bind_text(query, 2, blob, -1, SQLITE_STATIC);
	g_autoptr(GBytes) data =
		tia_database_next(database, query) ? tia_database_checked(query, 0) : NULL;
	sqlite3_reset(query);
	return data ? tia_outline_decode(g_bytes_get_data(data, NULL), g_bytes_get_size(data))
		    : NULL;
}

/* The key of a file's outline, or NULL. A filter can make a file differ from its blob at will. */
static const char *blob_of(TiaSnapshot *snapshot, const char *path)
{
	const TiaTreeEntry *entry = tia_tree_find(snapshot->tree, path);
	if (!entry || tia_tree_entry_is_link(entry))
		return NULL;
	if (!snapshot->tree->is_work_tree ||
	    !tia_config_has_filters(snapshot->project->repo->config))
		return entry->blob;
	g_autoptr(GBytes) source = tia_files_read(snapshot->files, path);
	if (!source)
		return NULL;
	g_autofree char *id = tia_blob_id(g_bytes_get_data(source, NULL), g_bytes_get_size(source));
	return g_string_chunk_insert(snapshot->tree->strings, id);
}

/* Adds a job for it, unless its outline is known or there is no such file. */
static void look_up(TiaSnapshot *snapshot, sqlite3_stmt *query, const char *path, GArray *jobs)
{
	if (g_hash_table_contains(snapshot->outlines, path))
		return;
	const char *blob = blob_of(snapshot, path);
	TiaOutline *outline =
		blob && query ? cached(snapshot->project->database, query, blob) : NULL;
	g_hash_table_insert(snapshot->outlines, g_strdup(path), outline);
	Job job = {.path = path, .blob = blob, .is_from_disk = snapshot->tree->is_work_tree};
	if (!outline && (job.source = tia_files_read(snapshot->files, path)))
		g_array_append_val(jobs, job);
}

void tia_snapshot_load_outlines(TiaSnapshot *snapshot, const GPtrArray *paths)
{
	TiaDatabase *database = snapshot->project->database;
	g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
	g_autoptr(sqlite3_stmt) query = tia_database_query(
		database, "SELECT data FROM outlines WHERE version = ? AND blob = ?", "i",
		(gint64)TIA_OUTLINE_VERSION);
	for (guint i = 0; i < paths->len;) {
		/* Outside a transaction, each query would lock and unlock the file. */
		tia_database_run(database, "SAVEPOINT outlines", "");
		for (guint end = MIN(i + BATCH, paths->len); i < end; i++) {
			look_up(snapshot, query, paths->pdata[i], jobs);
			if (paths->len > 1)
				tia_progress(TITLE, i, paths->len);
		}
		tia_database_run(database, "RELEASE outlines", "");
		parse_all(snapshot, jobs);
	}
	if (paths->len > 1)
		tia_progress(TITLE, paths->len, paths->len);
}

const TiaOutline *tia_snapshot_outline(TiaSnapshot *snapshot, const char *path)
{
	if (!g_hash_table_contains(snapshot->outlines, path)) {
		g_autoptr(GPtrArray) paths = g_ptr_array_new();
		g_ptr_array_add(paths, (char *)path);
		tia_snapshot_load_outlines(snapshot, paths);
	}
	return g_hash_table_lookup(snapshot->outlines, path);
}
