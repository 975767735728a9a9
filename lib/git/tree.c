#include "git/tree.h"

#include "base/strings.h"
#include "git/git.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static TiaTree *tree_new(void)
{
	TiaTree *tree = g_new0(TiaTree, 1);
	tree->entries = g_array_new(FALSE, FALSE, sizeof(TiaTreeEntry));
	tree->strings = g_string_chunk_new(1 << 16);
	return tree;
}

void tia_tree_free(TiaTree *tree)
{
	g_array_unref(tree->entries);
	g_string_chunk_free(tree->strings);
	g_free(tree);
}

TiaDigest tia_tree_digest(const char *blob, guint mode)
{
	TiaDigest digest = 0;
	for (int i = 0; i < 2 * TIA_DIGEST_BYTES; i++)
		digest = digest << 4 | (guint)g_ascii_xdigit_value(blob[i]);
	return mode == TIA_MODE_FILE ? digest : tia_digest_mix(digest, mode);
}

char *tia_blob_id(const void *content, gsize length)
{
	g_autoptr(GChecksum) id = g_checksum_new(G_CHECKSUM_SHA1);
	g_autofree char *header = g_strdup_printf("blob %zu", length);
	g_checksum_update(id, (const guchar *)header, (gssize)strlen(header) + 1);
	g_checksum_update(id, content, (gssize)length);
	return g_strdup(g_checksum_get_string(id));
}

/* `blob` ends at its first character that is no hex digit. */
static void add_entry(TiaTree *tree, const char *path, const char *blob, guint mode)
{
	gsize id_length = strspn(blob, "0123456789abcdef");
	TiaTreeEntry entry = {
		.path = g_string_chunk_insert(tree->strings, path),
		.blob = g_string_chunk_insert_len(tree->strings, blob, (gssize)id_length),
		.mode = mode,
		.digest = tia_tree_digest(blob, mode),
	};
	g_array_append_val(tree->entries, entry);
}

/* Adds "MODE [TYPE] ID [STAGE]\tPATH". */
static void add_listed(TiaTree *tree, const char *record, gboolean has_type)
{
	char *rest;
	guint mode = strtoul(record, &rest, 8);
	const char *blob = has_type ? strchr(rest + 1, ' ') + 1 : rest + 1;
	add_entry(tree, strchr(blob, '\t') + 1, blob, mode);
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
	return strcmp(((const TiaTreeEntry *)a)->path, ((const TiaTreeEntry *)b)->path);
}

TiaTree *tia_tree_of_commit(const TiaRepo *repo, const char *commit, GError **error)
{
	if (!commit)
		return tree_new();
	g_autoptr(GString) listing =
		tia_git(repo->root, TIA_STRV("ls-tree", "-r", "-z", commit), NULL, error);
	if (!listing)
		return NULL;
	TiaTree *tree = tree_new();
	gsize offset = 0;
	for (char *record; (record = tia_next_record(listing, &offset));)
		add_listed(tree, record, TRUE);
	return tree;
}

TiaTree *tia_tree_of_index(const TiaRepo *repo, GError **error)
{
	g_autofree char *id = tia_git_text(repo->root, TIA_STRV("write-tree"), error);
	return id ? tia_tree_of_commit(repo, id, error) : NULL;
}

static void append_quoted_line(GString *lines, const char *path)
{
	g_autofree char *escaped = g_strescape(path, NULL);
	g_string_append_printf(lines, "\"%s\"\n", escaped);
}

static void add_link(TiaTree *tree, const char *path, const char *absolute)
{
	g_autofree char *target = g_file_read_link(absolute, NULL);
	if (!target)
		return;
	g_autofree char *id = tia_blob_id(target, strlen(target));
	add_entry(tree, path, id, TIA_MODE_LINK);
}

/* git hashes the files, so that line-end and other filters give the ids that a commit would. */
static gboolean add_from_disk(TiaTree *tree, const TiaRepo *repo, GHashTable *paths, GError **error)
{
	g_autoptr(GString) request = g_string_new(NULL);
	g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(TiaTreeEntry));
	GHashTableIter each;
	g_hash_table_iter_init(&each, paths);
	for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);) {
		g_autofree char *absolute = g_build_filename(repo->root, path, NULL);
		struct stat info;
		if (lstat(absolute, &info) < 0)
			continue;
		if (S_ISLNK(info.st_mode))
			add_link(tree, path, absolute);
		if (!S_ISREG(info.st_mode))
			continue;
		TiaTreeEntry file = {.path = path,
				     .mode = info.st_mode & S_IXUSR ? TIA_MODE_EXECUTABLE
								    : TIA_MODE_FILE};
		g_array_append_val(files, file);
		append_quoted_line(request, path);
	}
	if (!files->len)
		return TRUE;

	g_autoptr(GString) ids =
		tia_git(repo->root, TIA_STRV("hash-object", "--stdin-paths"), request, error);
	if (!ids)
		return FALSE;
	for (guint i = 0; i < files->len; i++) {
		const TiaTreeEntry *file = &g_array_index(files, TiaTreeEntry, i);
		add_entry(tree, file->path, ids->str + i * (ids->len / files->len), file->mode);
	}
	return TRUE;
}

static const char *listed_path(const char *record)
{
	return *record == '?' ? record + 2 : strchr(record, '\t') + 1;
}

static gboolean lists_submodule(const char *record)
{
	return *record != '?' && g_str_has_prefix(record + 2, "160000");
}

TiaTree *tia_tree_of_work_tree(const TiaRepo *repo, GError **error)
{
	g_autoptr(GString) listing =
		tia_git(repo->root,
			TIA_STRV("ls-files", "-z", "-v", "--stage", "--modified", "--others",
				 "--exclude-standard"),
			NULL, error);
	if (!listing)
		return NULL;
	g_autoptr(TiaTree) tree = tree_new();
	tree->is_work_tree = TRUE;

	/* Any tag but H means that git has seen a change, or has been told not to look. */
	g_autoptr(GHashTable) unsure = g_hash_table_new(g_str_hash, g_str_equal);
	gsize offset = 0;
	for (char *record; (record = tia_next_record(listing, &offset));) {
		if (*record != 'H' && !lists_submodule(record))
			g_hash_table_add(unsure, (char *)listed_path(record));
		tree->has_edits |= *record == 'C' || *record == 'M';
	}
	offset = 0;
	for (char *record; (record = tia_next_record(listing, &offset));)
		if (*record == 'H' && !g_hash_table_contains(unsure, listed_path(record)))
			add_listed(tree, record + 2, FALSE);
	if (!add_from_disk(tree, repo, unsure, error))
		return NULL;
	g_array_sort(tree->entries, compare_entries);
	return g_steal_pointer(&tree);
}

static guint first_at_or_after(const TiaTree *tree, const char *path)
{
	guint low = 0;
	for (guint high = tree->entries->len; low < high;) {
		guint middle = low + (high - low) / 2;
		if (strcmp(tia_tree_at(tree, middle)->path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const TiaTreeEntry *tia_tree_find(const TiaTree *tree, const char *path)
{
	guint index = first_at_or_after(tree, path);
	return index < tree->entries->len && g_str_equal(tia_tree_at(tree, index)->path, path)
		       ? tia_tree_at(tree, index)
		       : NULL;
}

guint tia_tree_below(const TiaTree *tree, const char *dir, guint *first)
{
	*first = 0;
	if (!*dir)
		return tree->entries->len;
	g_autofree char *bound = g_strconcat(dir, "/", NULL);
	*first = first_at_or_after(tree, bound);
	bound[strlen(dir)]++;
	return first_at_or_after(tree, bound);
}

gboolean tia_tree_has_dir(const TiaTree *tree, const char *dir)
{
	guint first;
	guint end = tia_tree_below(tree, dir, &first);
	return end > first;
}

gboolean tia_tree_holds(const TiaTree *tree, const char *path)
{
	return !*path || tia_tree_find(tree, path) || tia_tree_has_dir(tree, path);
}

const TiaTreeEntry *tia_tree_link_above(const TiaTree *tree, const char *path)
{
	g_autofree char *dir = g_strdup(path);
	for (char *slash; (slash = strrchr(dir, '/'));) {
		*slash = '\0';
		const TiaTreeEntry *entry = tia_tree_find(tree, dir);
		if (entry && tia_tree_entry_is_link(entry))
			return entry;
	}
	return NULL;
}

gboolean tia_tree_equal(const TiaTree *a, const TiaTree *b)
{
	if (a->entries->len != b->entries->len)
		return FALSE;
	for (guint i = 0; i < a->entries->len; i++)
		if (tia_tree_at(a, i)->digest != tia_tree_at(b, i)->digest ||
		    !g_str_equal(tia_tree_at(a, i)->path, tia_tree_at(b, i)->path))
			return FALSE;
	return TRUE;
}

gboolean tia_tree_entry_is_link(const TiaTreeEntry *entry)
{
	return entry->mode == TIA_MODE_LINK;
}

gboolean tia_tree_entry_is_submodule(const TiaTreeEntry *entry)
{
	return entry->mode == TIA_MODE_SUBMODULE;
}
