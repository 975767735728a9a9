#include "run/saves.h"

#include "base/error.h"
#include "base/path.h"
#include "git/watcher.h"
#include "store/evidence.h"

#include <string.h>

/* An editor's save, a formatter after it, or a checkout is over after this much silence. */
#define QUIET_MILLISECONDS 80
/* git's lock can be stale, or be held while a commit message is written. */
#define LONGEST_SETTLING (5 * G_TIME_SPAN_SECOND)
/*
 * Nothing tells who wrote a file, so tests that write one could start runs without end. This many
 * in a row may be started by writes during the run before.
 */
#define RERUNS_FOR_SOURCES 10
#define RERUNS_FOR_OTHERS 1
#define LISTING_ATTEMPTS 3

struct TiaSaves {
	const TiaRepo *repo;
	TiaWatcher *watcher;
	TiaTree *tree;	     /* the work tree, when it was last listed */
	GHashTable *inputs;  /* paths that are committed, or that the map knows */
	GHashTable *listed;  /* directories whose listing a test depends on */
	GHashTable *written; /* paths of events that may matter, since the last listing */
	guint source_reruns;
	guint other_reruns;
};

static GHashTable *new_set(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* No module's name has a dot in front, as the locks and drafts of editors do. */
static gboolean is_source(const char *path)
{
	return g_str_has_suffix(path, ".py") && *tia_path_name(path) != '.';
}

static gboolean is_in_listed_dir(const TiaSaves *saves, const char *path)
{
	g_autofree char *dir = tia_path_dir(path);
	return g_hash_table_contains(saves->listed, dir);
}

static gboolean may_matter(const TiaSaves *saves, const char *path)
{
	return is_source(path) || g_hash_table_contains(saves->inputs, path) ||
	       is_in_listed_dir(saves, path);
}

static void add_input(TiaSaves *saves, const char *path)
{
	if (tia_path_is_inside(path) && !g_str_has_prefix(path, ".git/"))
		g_hash_table_add(saves->inputs, g_strdup(path));
}

static void add_map(TiaSaves *saves, const TiaMap *map)
{
	for (guint i = 0; i < map->files->len; i++)
		if (tia_map_file(map, i)->flags & (TIA_FILE_LOADED | TIA_FILE_TESTS))
			add_input(saves, tia_map_file(map, i)->path);
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		if (fact->kind == TIA_FACT_LIST && (!*fact->key || tia_path_is_inside(fact->key)))
			g_hash_table_add(saves->listed, g_strdup(fact->key));
		else if (fact->kind <= TIA_FACT_CONFIG)
			add_input(saves, fact->key);
	}
}

/* What keeps this from working, such as a bad setting, has just been reported by the run. */
static void learn_inputs(TiaSaves *saves)
{
	add_input(saves, ".gittia");
	g_autoptr(TiaTree) index = tia_tree_of_index(saves->repo, NULL);
	for (guint i = 0; index && i < index->entries->len; i++)
		add_input(saves, tia_tree_at(index, i)->path);
	g_autoptr(TiaProject) project = tia_project_open(NULL);
	g_autofree char *head = tia_repo_commit(saves->repo, "HEAD", NULL);
	g_autoptr(TiaSnapshot) snapshot =
		project && head ? tia_snapshot_of_work_tree(project, NULL, NULL) : NULL;
	if (!snapshot)
		return;
	project->settings->keep_environment = TRUE;
	g_autoptr(TiaEvidence) evidence = tia_evidence_best(snapshot, head, NULL);
	if (evidence && evidence->map)
		add_map(saves, evidence->map);
}

/* An input may lie in a directory that git ignores. */
static gboolean watch_inputs(TiaSaves *saves, GError **error)
{
	g_autoptr(GHashTable) dirs = new_set();
	GHashTableIter each;
	g_hash_table_iter_init(&each, saves->inputs);
	for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);)
		if (!tia_tree_find(saves->tree, path))
			g_hash_table_add(dirs, tia_path_dir(path));
	g_hash_table_iter_init(&each, saves->listed);
	for (gpointer dir; g_hash_table_iter_next(&each, &dir, NULL);)
		g_hash_table_add(dirs, g_strdup(dir));
	g_hash_table_iter_init(&each, dirs);
	for (gpointer dir; g_hash_table_iter_next(&each, &dir, NULL);)
		if (!tia_watcher_add(saves->watcher, dir, error))
			return FALSE;
	return TRUE;
}

/* Returns whether anything happened. Sets *is_due if that may matter. */
static gboolean take_events(TiaSaves *saves, int milliseconds, gboolean *is_due)
{
	g_autoptr(GPtrArray) paths = tia_watcher_wait(saves->watcher, milliseconds);
	for (guint i = 0; i < paths->len; i++) {
		const char *path = paths->pdata[i];
		if (g_str_has_suffix(path, "/") || g_str_has_suffix(path, ".gitignore")) {
			*is_due = TRUE;
		} else if (may_matter(saves, path)) {
			g_hash_table_add(saves->written, g_strdup(path));
			*is_due = TRUE;
		}
	}
	return paths->len > 0;
}

/* Waits until nothing that matters has happened for a moment, and git has ended its checkout. */
static void settle(TiaSaves *saves)
{
	g_autofree char *lock = g_build_filename(saves->repo->git_dir, "index.lock", NULL);
	gint64 now = g_get_monotonic_time();
	gint64 deadline = now + LONGEST_SETTLING;
	for (gint64 last = now;
	     now < deadline && now - last < QUIET_MILLISECONDS * G_TIME_SPAN_MILLISECOND;) {
		gboolean is_busy = g_file_test(lock, G_FILE_TEST_EXISTS);
		take_events(saves, QUIET_MILLISECONDS, &is_busy);
		now = g_get_monotonic_time();
		last = is_busy ? now : last;
	}
}

static void add_differences(TiaSaves *saves, const TiaTree *tree, const TiaTree *other,
			    gboolean *has_edited_source)
{
	for (guint i = 0; i < tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(tree, i);
		const TiaTreeEntry *rival = tia_tree_find(other, entry->path);
		if ((rival && rival->digest == entry->digest) || !may_matter(saves, entry->path))
			continue;
		g_hash_table_add(saves->written, g_strdup(entry->path));
		*has_edited_source |= is_source(entry->path);
	}
}

/* A draft that is gone again is no save, and neither is an ignored source that no test loads. */
static gboolean is_save(const TiaSaves *saves, const TiaTree *before, const char *path)
{
	return g_hash_table_contains(saves->inputs, path) || tia_tree_find(before, path) ||
	       tia_tree_find(saves->tree, path) || is_in_listed_dir(saves, path);
}

/* git fails if a file goes while it reads it. */
static TiaTree *list_files(TiaSaves *saves, GError **error)
{
	for (int attempt = 1;; attempt++) {
		GError **problem = attempt == LISTING_ATTEMPTS ? error : NULL;
		TiaTree *tree = tia_watcher_scan(saves->watcher, problem)
					? tia_tree_of_work_tree(saves->repo, problem)
					: NULL;
		if (tree || attempt == LISTING_ATTEMPTS)
			return tree;
		settle(saves);
	}
}

/* The files of a new directory come with no event, so the listings are compared too. */
static GPtrArray *take_saves(TiaSaves *saves, gboolean *has_edited_source, GError **error)
{
	TiaTree *now = list_files(saves, error);
	if (!now)
		return NULL;
	g_autoptr(TiaTree) before = saves->tree;
	saves->tree = now;
	if (!watch_inputs(saves, error))
		return NULL;
	add_differences(saves, before, now, has_edited_source);
	add_differences(saves, now, before, has_edited_source);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter each;
	g_hash_table_iter_init(&each, saves->written);
	for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);)
		if (is_save(saves, before, path))
			g_ptr_array_add(paths, g_strdup(path));
	g_hash_table_remove_all(saves->written);
	g_ptr_array_sort(paths, tia_compare_strings);
	return paths;
}

TiaSaves *tia_saves_new(const TiaRepo *repo, GError **error)
{
	g_autoptr(TiaSaves) saves = g_new(TiaSaves, 1);
	*saves = (TiaSaves){
		repo, tia_watcher_new(repo, error), NULL, new_set(), new_set(), new_set(), 0, 0};
	saves->tree = saves->watcher ? list_files(saves, error) : NULL;
	return saves->tree ? g_steal_pointer(&saves) : NULL;
}

void tia_saves_free(TiaSaves *saves)
{
	g_clear_pointer(&saves->watcher, tia_watcher_free);
	g_clear_pointer(&saves->tree, tia_tree_free);
	g_hash_table_unref(saves->inputs);
	g_hash_table_unref(saves->listed);
	g_hash_table_unref(saves->written);
	g_free(saves);
}

GPtrArray *tia_saves_during_run(TiaSaves *saves, GError **error)
{
	learn_inputs(saves);
	gboolean is_due = FALSE;
	while (take_events(saves, 0, &is_due))
		continue;
	if (is_due)
		settle(saves);
	gboolean has_edited_source = FALSE;
	GPtrArray *paths = take_saves(saves, &has_edited_source, error);
	if (!paths || !paths->len ||
	    (has_edited_source ? saves->source_reruns++ < RERUNS_FOR_SOURCES
			       : saves->other_reruns++ < RERUNS_FOR_OTHERS))
		return paths;
	tia_notice("%s was written during this run too, perhaps by a test\n"
		   "hint: if that was you, save it again",
		   (const char *)paths->pdata[0]);
	g_ptr_array_set_size(paths, 0);
	return paths;
}

GPtrArray *tia_saves_await(TiaSaves *saves, GError **error)
{
	saves->source_reruns = saves->other_reruns = 0;
	for (;;) {
		for (gboolean is_due = FALSE; !is_due;)
			take_events(saves, -1, &is_due);
		settle(saves);
		g_autoptr(GPtrArray) paths = take_saves(saves, &(gboolean){FALSE}, error);
		if (!paths || paths->len)
			return g_steal_pointer(&paths);
	}
}
