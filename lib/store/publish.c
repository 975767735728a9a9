#include "store/publish.h"

#include "base/path.h"
#include "git/key.h"
#include "git/tree.h"
#include "store/private-edits.h"
#include "store/private-text.h"

#include <string.h>

#define UNTRACKED "(an untracked file)"

struct TiaPublisher {
	TiaRepo *repo;
	TiaTree *commit; /* NULL if it cannot be listed */
	TiaTree *base;	 /* likewise, or if there is none */
	gboolean is_local;
	TiaEditedText *edited;	 /* NULL without `commit` */
	GHashTable *once_edited; /* paths that the local map saw as neither commit has them */
	GHashTable *reasons;	 /* why its tests are pending */
	GHashTable *words;	 /* TiaTreeEntry -> TiaText, filled on demand */
};

TiaPublisher *tia_publisher_new(const TiaProject *project, const char *commit,
				const char *local_base)
{
	TiaRepo *repo = project->repo;
	TiaPublisher *publisher = g_new(TiaPublisher, 1);
	*publisher = (TiaPublisher){
		repo,
		tia_tree_of_commit(repo, commit, NULL),
		local_base ? tia_tree_of_commit(repo, local_base, NULL) : NULL,
		local_base != NULL,
		NULL,
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tia_text_free)};
	if (publisher->commit)
		publisher->edited = tia_edited_text_new(repo, publisher->commit);
	return publisher;
}

static gboolean has_version(const TiaTree *tree, const TiaFile *file)
{
	const TiaTreeEntry *entry = tree ? tia_tree_find(tree, file->path) : NULL;
	return entry && entry->digest == file->digest;
}

void tia_publisher_add_local_map(TiaPublisher *publisher, const TiaMap *map)
{
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (file->n_units && !has_version(publisher->commit, file) &&
		    !has_version(publisher->base, file))
			g_hash_table_add(publisher->once_edited, g_strdup(file->path));
	}
	for (guint i = 0; i < map->tests->len; i++)
		if (*tia_map_test(map, i)->reason)
			g_hash_table_add(publisher->reasons,
					 g_strdup(tia_map_test(map, i)->reason));
}

void tia_publisher_free(TiaPublisher *publisher)
{
	g_hash_table_unref(publisher->once_edited);
	g_hash_table_unref(publisher->reasons);
	g_hash_table_unref(publisher->words);
	g_clear_pointer(&publisher->edited, tia_edited_text_free);
	g_clear_pointer(&publisher->commit, tia_tree_free);
	g_clear_pointer(&publisher->base, tia_tree_free);
	g_free(publisher);
}

gboolean tia_publisher_shows(const TiaPublisher *publisher, const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, publisher->repo->root);
	const char *inside = *path == '/' ? NULL : tia_path_below(publisher->repo->root, absolute);
	if (!inside || tia_token_find(path))
		return FALSE;
	if (publisher->commit && tia_tree_holds(publisher->commit, inside))
		return TRUE;
	return !g_file_test(absolute, G_FILE_TEST_EXISTS) &&
	       (!publisher->is_local ||
		(publisher->base && tia_tree_holds(publisher->base, inside)));
}

static gboolean is_edited(const TiaPublisher *publisher, const char *path, const char *text)
{
	if (!path || !publisher->edited)
		return FALSE;
	tia_edited_text_add(publisher->edited, path);
	return tia_edited_text_occurs_in(publisher->edited, text);
}

/* An edit that has been reverted is on no disk, so its words are unknown. */
static gboolean may_quote_past_edit(const TiaPublisher *publisher, const TiaCause *cause)
{
	g_autofree char *summary = tia_cause_summary(cause);
	return cause->path && (g_hash_table_contains(publisher->once_edited, cause->path) ||
			       g_hash_table_contains(publisher->reasons, summary));
}

static gboolean is_spelled(const TiaPublisher *publisher, const char *path, const char *text)
{
	const TiaTreeEntry *entry =
		publisher->commit ? tia_tree_find(publisher->commit, path) : NULL;
	TiaText *words = g_hash_table_lookup(publisher->words, entry);
	if (entry && !words) {
		g_autofree char *source = tia_committed_text(publisher->repo, entry);
		words = tia_text_new();
		tia_text_add(words, source);
		g_hash_table_insert(publisher->words, (gpointer)entry, words);
	}
	return words && tia_text_covers(words, text);
}

char *tia_publish_id(const TiaPublisher *publisher, const char *id, gboolean is_private)
{
	g_autofree char *path = tia_path_of_test(id);
	if (!tia_publisher_shows(publisher, path))
		return g_strdup(UNTRACKED);
	if (!is_private)
		return g_strdup(id);
	/* Of a parametrized test, the function's name is in the code. */
	const char *names = id + strlen(path);
	gsize length = strcspn(names, "[");
	g_autofree char *function = g_strndup(names, length);
	return names[length] && is_spelled(publisher, path, function)
		       ? g_strdup_printf("%s%.*s[...]", path, (int)length, names)
		       : g_strconcat(path, "::...", NULL);
}

static const char *public_path(const TiaPublisher *publisher, const char *path)
{
	return tia_publisher_shows(publisher, path) ? path : UNTRACKED;
}

/* Code can bind a name that it has computed, as with setattr(). */
static gboolean names_unshown_slot(const TiaPublisher *publisher, const TiaCause *cause)
{
	return cause->path && cause->slot && !is_spelled(publisher, cause->path, cause->slot);
}

static const TiaCause *public_cause(const TiaPublisher *publisher, TiaPlan *plan,
				    GHashTable *copies, const TiaCause *cause)
{
	cause = cause ? tia_cause_origin(cause) : NULL;
	TiaCause *copy = g_hash_table_lookup(copies, cause);
	if (copy || !cause)
		return copy;
	gboolean is_private =
		cause->is_private || (cause->path && !tia_publisher_shows(publisher, cause->path));
	const char *text = may_quote_past_edit(publisher, cause) ||
					   names_unshown_slot(publisher, cause) ||
					   is_edited(publisher, cause->path, cause->text)
				   ? "changed"
				   : cause->text;
	copy = is_private ? tia_cause_new(plan->causes, NULL, NULL, 0, TIA_PRIVATE_CAUSE)
			  : tia_cause_new(plan->causes, NULL, cause->path, cause->line, "%s", text);
	g_hash_table_insert(copies, (gpointer)cause, copy);
	return copy;
}

TiaPlan *tia_publish_plan(const TiaPublisher *publisher, const TiaPlan *plan)
{
	TiaPlan *copy = tia_plan_new();
	g_autoptr(GHashTable) causes = g_hash_table_new(NULL, NULL);
	copy->run_all = public_cause(publisher, copy, causes, plan->run_all);
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice choice = *tia_plan_choice(plan, i);
		g_autofree char *id = tia_publish_id(publisher, choice.id, choice.has_private_id);
		choice.id = tia_causes_keep(copy->causes, id);
		choice.path = public_path(publisher, choice.path);
		choice.cause = public_cause(publisher, copy, causes, choice.cause);
		g_array_append_val(copy->choices, choice);
	}
	for (guint i = 0; i < plan->collects->len; i++) {
		TiaCollect collect = *tia_plan_collect(plan, i);
		collect.path = public_path(publisher, collect.path);
		collect.cause = public_cause(publisher, copy, causes, collect.cause);
		g_array_append_val(copy->collects, collect);
	}
	for (guint i = 0; i < plan->changes->len; i++) {
		TiaChange change = g_array_index(plan->changes, TiaChange, i);
		change.path = public_path(publisher, change.path);
		g_array_append_val(copy->changes, change);
	}
	for (guint i = 0; i < plan->caveats->len; i++)
		g_ptr_array_add(copy->caveats, g_strdup(plan->caveats->pdata[i]));
	copy->needs_discovery = plan->needs_discovery;
	copy->is_inferred = plan->is_inferred;
	copy->is_by_lines = plan->is_by_lines;
	copy->noun = plan->noun;
	copy->source = g_strdup(plan->source);
	return copy;
}
