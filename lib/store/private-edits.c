#include "store/private-edits.h"

#include "git/objects.h"
#include "store/private-text.h"

struct TiaEditedText {
	TiaRepo *repo;
	const TiaTree *commit;
	GHashTable *added; /* TiaTreeEntry pointers */
	TiaText *on_disk;
	TiaText *committed;
};

char *tia_committed_text(TiaRepo *repo, const TiaTreeEntry *entry)
{
	g_autoptr(GBytes) blob = tia_objects_read_blob(repo, entry->blob, NULL);
	gsize size = blob ? g_bytes_get_size(blob) : 0;
	return g_strndup(size ? g_bytes_get_data(blob, NULL) : "", size);
}

TiaEditedText *tia_edited_text_new(TiaRepo *repo, const TiaTree *commit)
{
	TiaEditedText *edited = g_new(TiaEditedText, 1);
	*edited = (TiaEditedText){repo, commit, g_hash_table_new(NULL, NULL), tia_text_new(),
				  tia_text_new()};
	return edited;
}

void tia_edited_text_free(TiaEditedText *edited)
{
	g_hash_table_unref(edited->added);
	tia_text_free(edited->on_disk);
	tia_text_free(edited->committed);
	g_free(edited);
}

void tia_edited_text_add(TiaEditedText *edited, const char *path)
{
	const TiaTreeEntry *entry = tia_tree_find(edited->commit, path);
	g_autofree char *absolute = g_build_filename(edited->repo->root, path, NULL);
	g_autofree char *now = NULL;
	if (!entry || !g_hash_table_add(edited->added, (gpointer)entry) ||
	    !g_file_test(absolute, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(absolute, &now, NULL, NULL))
		return;
	g_autofree char *then = tia_committed_text(edited->repo, entry);
	if (g_str_equal(now, then))
		return;
	tia_text_add(edited->on_disk, now);
	tia_text_add(edited->committed, then);
}

gboolean tia_edited_text_add_modules(TiaEditedText *edited, const TiaMap *map)
{
	gboolean has_edits = FALSE;
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		const TiaTreeEntry *entry = tia_tree_find(edited->commit, file->path);
		if (!entry || entry->digest == file->digest ||
		    !(file->flags & (TIA_FILE_LOADED | TIA_FILE_TESTS)))
			continue;
		tia_edited_text_add(edited, file->path);
		has_edits = TRUE;
	}
	return has_edits;
}

gboolean tia_edited_text_occurs_in(const TiaEditedText *edited, const char *text)
{
	return tia_text_occurs_in(edited->on_disk, text, edited->committed);
}
