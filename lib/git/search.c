#include "git/search.h"

#include "git/objects.h"

#include <git2.h>
#include <string.h>

#define MAX_BYTES (16 << 20)

typedef struct {
	GHashTable *
		names; /* the hash of a first word -> GPtrArray of the names that are yet to find */
	gboolean is_brief;
	GString *found;
} Search;

static gboolean is_word(char letter)
{
	return g_ascii_isalnum(letter) || letter == '_';
}

/* Moves past a word, or past one other byte. */
static gpointer skip_word(const char **at, const char *end)
{
	guint hash = (guchar) * *at;
	if (is_word(*(*at)++))
		while (*at < end && is_word(**at))
			hash = hash * 33 + (guchar) * (*at)++;
	return GUINT_TO_POINTER(hash);
}

static void add_line(GString *found, const char *text, const char *at, const char *end)
{
	const char *before = memrchr(text, '\n', at - text), *after = memchr(at, '\n', end - at);
	const char *start = before ? before + 1 : text;
	g_string_append_len(found, start, (after ? after : end) - start);
}

static void search_text(const Search *search, const char *text, const char *end)
{
	for (const char *next = text; next < end;) {
		const char *at = next;
		gpointer first = skip_word(&next, end);
		GPtrArray *names = at > text && is_word(at[-1])
					   ? NULL
					   : g_hash_table_lookup(search->names, first);
		for (guint i = names ? names->len : 0; i--;) {
			gsize length = strlen(names->pdata[i]);
			if (length > (gsize)(end - at) ||
			    memcmp(at, names->pdata[i], length) != 0 ||
			    (at + length < end && is_word(at[length])))
				continue;
			if (search->is_brief) {
				g_string_append(search->found,
						g_ptr_array_remove_index_fast(names, i));
				g_string_append_c(search->found, '\n');
				continue;
			}
			add_line(search->found, text, at, end);
			g_string_append_c(search->found, '\n');
			next = memchr(at, '\n', end - at);
			next = next ? next : end;
			break;
		}
	}
}

static void search_blob(const Search *search, git_odb *objects, const TiaTreeEntry *entry)
{
	git_oid id;
	size_t size;
	git_object_t kind;
	git_odb_object *blob;
	if ((entry->mode != TIA_MODE_FILE && entry->mode != TIA_MODE_EXECUTABLE) ||
	    git_oid_fromstr(&id, entry->blob) < 0 ||
	    git_odb_read_header(&size, &kind, objects, &id) < 0 || size > MAX_BYTES ||
	    git_odb_read(&blob, objects, &id) < 0)
		return;
	const char *text = git_odb_object_data(blob);
	size = git_odb_object_size(blob);
	if (!memchr(text, '\0', size))
		search_text(search, text, text + size);
	git_odb_object_free(blob);
}

char *tia_search_words(TiaRepo *repo, const TiaTree *commit, const char *names, gboolean is_brief)
{
	g_autoptr(GHashTable) by_word =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_auto(GStrv) list = g_strsplit(names, "\n", -1);
	for (char **name = list; *name; name++) {
		if (!**name)
			continue;
		gpointer first = skip_word(&(const char *){*name}, *name + strlen(*name));
		if (!g_hash_table_contains(by_word, first))
			g_hash_table_insert(by_word, first, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(by_word, first), *name);
	}
	Search search = {by_word, is_brief, g_string_new(NULL)};
	git_repository *opened = tia_objects_open(repo, NULL);
	git_odb *objects = NULL;
	if (opened)
		git_repository_odb(&objects, opened);
	for (guint i = 0; objects && i < commit->entries->len; i++)
		search_blob(&search, objects, tia_tree_at(commit, i));
	git_odb_free(objects);
	return g_string_free(search.found, FALSE);
}
