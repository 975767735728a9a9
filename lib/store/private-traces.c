#include "store/private-traces.h"

#include "git/key.h"
#include "inputs/layouts.h"
#include "map/traces.h"
#include "store/private-edits.h"
#include "store/private-text.h"

/* What pytest-cov puts into a context. */
#define PUBLIC_WORDS TIA_TRACE_TEST " setup run teardown"

/* The words of a commit, gathered only as far as some text needs them. */
typedef struct {
	const TiaMap *map;
	TiaSnapshot *bare;
	TiaText *words;
	enum {
		HAS_NONE,
		HAS_PATHS,
		HAS_SETTINGS,
		HAS_TESTS
	} stage;
} Shown;

static gboolean holds_tests(const TiaMap *map, const char *path)
{
	guint file = tia_map_find_file(map, path);
	return file != TIA_NO_FILE &&
	       tia_map_file(map, file)->flags & (TIA_FILE_TESTS | TIA_FILE_PLUGIN);
}

static void gather_more(Shown *shown)
{
	shown->stage++;
	for (guint i = 0; i < shown->bare->tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(shown->bare->tree, i);
		g_autofree char *text = NULL;
		if (shown->stage == HAS_PATHS)
			text = g_strdup(entry->path);
		else if (shown->stage == HAS_SETTINGS ? tia_may_set_coverage(entry->path)
						      : holds_tests(shown->map, entry->path))
			text = tia_committed_text(shown->bare->project->repo, entry);
		if (text)
			tia_text_add(shown->words, text);
	}
}

static gboolean is_shown(Shown *shown, const char *text)
{
	while (!tia_text_covers(shown->words, text)) {
		if (shown->stage == HAS_TESTS)
			return FALSE;
		gather_more(shown);
	}
	return TRUE;
}

static gboolean is_public(TiaTrace *trace, gpointer data)
{
	Shown *shown = data;
	if (trace->kind == TIA_TRACE_GROUP)
		return !*trace->text || is_shown(shown, trace->text);
	return tia_tree_find(shown->bare->tree, trace->text) &&
	       tia_map_find_file(shown->map, trace->text) != TIA_NO_FILE;
}

void tia_traces_seal(TiaMap *draft, TiaSnapshot *bare)
{
	if (!draft->measured.tool)
		return;
	g_autoptr(TiaText) words = tia_text_new();
	tia_text_add(words, PUBLIC_WORDS);
	Shown shown = {draft, bare, words, HAS_NONE};
	for (guint i = 0; i < draft->files->len; i++) {
		TiaFile *file = tia_map_file(draft, i);
		if (!tia_tree_find(bare->tree, file->path))
			file->import_trace = file->collection_trace = NULL;
	}
	tia_map_filter_traces(draft, is_public, &shown);
	tia_traces_drop_moved(draft, bare);
	const char *scope = draft->measured.scope;
	if (!tia_token_find(scope) && !is_shown(&shown, scope)) {
		g_autofree char *token = tia_key_token(tia_repo_key(bare->project->repo), scope);
		draft->measured.scope = tia_map_keep(draft, token);
	}
}

void tia_traces_reveal(TiaMap *map, const TiaMap *known, TiaRepo *repo)
{
	if (!map->measured.tool || !known->measured.tool || !tia_token_find(map->measured.scope))
		return;
	g_autofree char *token = tia_key_token(tia_repo_key(repo), known->measured.scope);
	if (g_str_equal(token, map->measured.scope))
		map->measured.scope = tia_map_keep(map, known->measured.scope);
}
