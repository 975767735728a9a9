#include "coverage/shown.h"

#include "base/path.h"
#include "coverage/source.h"
#include "git/key.h"
#include "store/private-text.h"

#include <string.h>

typedef struct {
	GString *source;
	TiaText *words;
} Spelling;

struct TiaShown {
	TiaRepo *repo;
	const TiaTree *commit;
	GHashTable *vouched;   /* the ids that the map knows to be public */
	GHashTable *spellings; /* path of a test file, or "" for all code -> Spelling */
};

static void spelling_free(gpointer data)
{
	Spelling *spelling = data;
	g_string_free(spelling->source, TRUE);
	tia_text_free(spelling->words);
	g_free(spelling);
}

TiaShown *tia_shown_new(TiaRepo *repo, const TiaTree *commit, const TiaMap *map)
{
	TiaShown *shown = g_new(TiaShown, 1);
	*shown = (TiaShown){repo, commit, g_hash_table_new(g_str_hash, g_str_equal),
			    g_hash_table_new_full(g_str_hash, g_str_equal, NULL, spelling_free)};
	for (guint i = 0; map && !map->is_outdated && i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		const TiaFile *file = tia_map_file(map, test->file);
		const TiaTreeEntry *entry = tia_tree_find(commit, file->path);
		if (entry && entry->digest == file->digest &&
		    !(test->flags & TIA_TEST_PRIVATE_ID) && !tia_token_find(test->id))
			g_hash_table_add(shown->vouched, (char *)test->id);
	}
	return shown;
}

void tia_shown_free(TiaShown *shown)
{
	g_hash_table_unref(shown->vouched);
	g_hash_table_unref(shown->spellings);
	g_free(shown);
}

static GString *add_file(const TiaShown *shown, const TiaTreeEntry *entry, TiaText *words)
{
	GString *source = tia_source_read(shown->repo, shown->commit, entry, NULL);
	tia_text_add(words, entry->path);
	tia_text_add(words, source ? source->str : "");
	return source ? source : g_string_new(NULL);
}

/* Without a file it is that of all code, since some languages keep their tests in the source. */
static const Spelling *spelling_of(TiaShown *shown, const TiaTreeEntry *file)
{
	const char *path = file ? file->path : "";
	Spelling *spelling = g_hash_table_lookup(shown->spellings, path);
	if (spelling)
		return spelling;
	spelling = g_new(Spelling, 1);
	spelling->words = tia_text_new();
	spelling->source = file ? add_file(shown, file, spelling->words) : g_string_new(NULL);
	for (guint i = 0; !file && i < shown->commit->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(shown->commit, i);
		if (tia_source_is_code(entry->path))
			g_string_free(add_file(shown, entry, spelling->words), TRUE);
	}
	g_hash_table_insert(shown->spellings, (char *)path, spelling);
	return spelling;
}

/* A path is made of common words, so it has to be there as a whole. */
static gboolean spells(const Spelling *spelling, const char *text)
{
	g_auto(GStrv) parts = g_strsplit_set(text, "[-]", -1);
	for (char **part = parts; *part; part++)
		if (strpbrk(*part, "/\\") && !strstr(spelling->source->str, *part))
			return FALSE;
	return !tia_token_find(text) && tia_text_covers(spelling->words, text);
}

gsize tia_shown_length(TiaShown *shown, const char *id)
{
	g_autofree char *path = tia_path_of_test(id);
	const TiaTreeEntry *file = tia_tree_find(shown->commit, path);
	if (g_hash_table_contains(shown->vouched, id) || (file && g_str_equal(id, path)))
		return strlen(id);
	if (!file)
		return !tia_source_is_code(path) && spells(spelling_of(shown, NULL), id)
			       ? strlen(id)
			       : 0;
	const Spelling *spelling = spelling_of(shown, file);
	const char *rest = id + strlen(path);
	if (spells(spelling, rest))
		return strlen(id);
	g_autofree char *names = g_strndup(rest, strcspn(rest, "["));
	return strlen(path) + (spells(spelling, names) ? strlen(names) : 0);
}
