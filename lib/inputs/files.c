#include "inputs/files.h"

#include "base/path.h"
#include "base/strings.h"
#include "git/objects.h"
#include "git/submodules.h"
#include "map/fact.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define DIRECTORY tia_digest_string("directory")
#define PLAIN_FILE tia_digest_string("file")

TiaFiles *tia_files_new(TiaRepo *repo, const TiaTree *tree)
{
	TiaFiles *files = g_new(TiaFiles, 1);
	*files = (TiaFiles){.repo = repo,
			    .tree = tree,
			    .digests =
				    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
	return files;
}

void tia_files_free(TiaFiles *files)
{
	g_clear_pointer(&files->other_submodules, g_ptr_array_unref);
	g_clear_pointer(&files->work_tree, tia_tree_free);
	g_clear_pointer(&files->layouts, g_hash_table_unref);
	g_hash_table_unref(files->digests);
	g_free(files);
}

char *tia_files_absolute(const TiaFiles *files, const char *path)
{
	return g_build_filename(*path == '/' ? "/" : files->repo->root, path, NULL);
}

const GPtrArray *tia_files_other_submodules(TiaFiles *files)
{
	if (!files->other_submodules)
		files->other_submodules = tia_submodules_differing(files->repo, files->tree);
	return files->other_submodules;
}

gboolean tia_files_is_unknown(TiaFiles *files, const char *path)
{
	const GPtrArray *submodules = files->is_bare ? NULL : tia_files_other_submodules(files);
	for (guint i = 0; submodules && i < submodules->len; i++)
		if (tia_path_below(submodules->pdata[i], path))
			return TRUE;
	return FALSE;
}

TiaDigest tia_observe_disk(const char *absolute)
{
	struct stat info;
	if (stat(absolute, &info) < 0)
		return TIA_DIGEST_ABSENT;
	if (!S_ISREG(info.st_mode))
		return S_ISDIR(info.st_mode) ? DIRECTORY : PLAIN_FILE;
	FILE *file = fopen(absolute, "rb");
	if (!file)
		return tia_digest_string("unreadable");
	g_autoptr(GChecksum) id = g_checksum_new(G_CHECKSUM_SHA1);
	g_autofree char *header = g_strdup_printf("blob %" G_GINT64_FORMAT, (gint64)info.st_size);
	g_checksum_update(id, (guchar *)header, (gssize)strlen(header) + 1);
	guchar block[1 << 16];
	for (gsize count; (count = fread(block, 1, sizeof block, file));)
		g_checksum_update(id, block, (gssize)count);
	(void)fclose(file);
	return tia_tree_digest(g_checksum_get_string(id),
			       info.st_mode & S_IXUSR ? TIA_MODE_EXECUTABLE : TIA_MODE_FILE);
}

/*
 * Whether the disk decides about a path that the tree lacks. For a commit, that is so only if git
 * ignores the path, since a checkout would remove any other.
 */
static gboolean is_up_to_disk(TiaFiles *files, const char *path)
{
	if (files->is_bare || files->tree->is_work_tree || *path == '/')
		return !files->is_bare;
	g_autofree char *absolute = tia_files_absolute(files, path);
	if (!g_file_test(absolute, G_FILE_TEST_EXISTS))
		return FALSE;
	if (!files->work_tree)
		files->work_tree = tia_tree_of_work_tree(files->repo, NULL);
	return !files->work_tree || !tia_tree_holds(files->work_tree, path);
}

static TiaDigest observe_read(TiaFiles *files, const char *path)
{
	const TiaTreeEntry *entry = tia_tree_find(files->tree, path);
	/* What a link leads to is a fact of its own. */
	if (entry || (entry = tia_tree_link_above(files->tree, path)))
		return tia_tree_entry_is_submodule(entry) ? DIRECTORY : entry->digest;
	if (tia_tree_has_dir(files->tree, path))
		return DIRECTORY;
	g_autofree char *absolute = tia_files_absolute(files, path);
	return is_up_to_disk(files, path) ? tia_observe_disk(absolute) : TIA_DIGEST_ABSENT;
}

TiaDigest tia_files_digest(TiaFiles *files, const char *path)
{
	const TiaDigest *known = g_hash_table_lookup(files->digests, path);
	if (known)
		return *known;
	TiaDigest digest =
		tia_files_is_unknown(files, path) ? TIA_DIGEST_UNKNOWN : observe_read(files, path);
	g_hash_table_insert(files->digests, g_strdup(path), g_memdup2(&digest, sizeof digest));
	return digest;
}

void tia_files_forget(TiaFiles *files)
{
	g_hash_table_remove_all(files->digests);
}

GBytes *tia_files_read(TiaFiles *files, const char *path)
{
	const TiaTreeEntry *entry = tia_tree_find(files->tree, path);
	if (entry && !files->tree->is_work_tree && !tia_tree_entry_is_link(entry))
		return entry->blob ? tia_objects_read_blob(files->repo, entry->blob, NULL) : NULL;
	if (!entry && tia_files_digest(files, path) <= TIA_DIGEST_UNKNOWN)
		return NULL;
	g_autofree char *absolute = tia_files_absolute(files, path);
	char *content;
	gsize length;
	if (!g_file_test(absolute, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(absolute, &content, &length, NULL))
		return NULL;
	return g_bytes_new_take(content, length);
}

static TiaDigest probe_above_root(const TiaFiles *files, const char *name)
{
	g_autofree char *dir = g_strdup(files->repo->root);
	for (char *slash; (slash = strrchr(dir, '/'));) {
		*slash = '\0';
		g_autofree char *path = g_strconcat(dir, "/", name, NULL);
		if (g_file_test(path, G_FILE_TEST_EXISTS))
			return PLAIN_FILE;
	}
	return TIA_DIGEST_ABSENT;
}

TiaDigest tia_observe_probe(TiaFiles *files, const char *path)
{
	if (g_str_has_prefix(path, TIA_ABOVE_ROOT))
		return probe_above_root(files, path + strlen(TIA_ABOVE_ROOT));
	const TiaTreeEntry *entry = tia_tree_find(files->tree, path);
	if (entry && !tia_tree_entry_is_link(entry) && !tia_tree_entry_is_submodule(entry))
		return PLAIN_FILE;
	if (entry || tia_tree_link_above(files->tree, path) || tia_tree_has_dir(files->tree, path))
		return observe_read(files, path);
	g_autofree char *absolute = tia_files_absolute(files, path);
	if (!g_file_test(absolute, G_FILE_TEST_EXISTS) || !is_up_to_disk(files, path))
		return TIA_DIGEST_ABSENT;
	return g_file_test(absolute, G_FILE_TEST_IS_DIR) ? DIRECTORY : PLAIN_FILE;
}

gboolean tia_is_bookkeeping(const char *name)
{
	return g_strv_contains(TIA_STRV(".git", ".hypothesis", ".pytest_cache", "__pycache__"),
			       name) ||
	       g_str_equal(name, ".coverage") || g_str_has_prefix(name, ".coverage.");
}

/* A directory's names. Those of the directories that git lists end in "/". */
static GHashTable *names_in(TiaFiles *files, const char *dir)
{
	GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	guint first;
	for (guint end = tia_tree_below(files->tree, dir, &first); first < end; first++) {
		const char *name = tia_path_below(dir, tia_tree_at(files->tree, first)->path);
		gsize length = strcspn(name, "/");
		g_hash_table_add(names, g_strndup(name, length + (name[length] != '\0')));
	}
	g_autofree char *absolute = tia_files_absolute(files, dir);
	g_autoptr(GDir) listing = g_dir_open(absolute, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = tia_path_join(dir, name);
		if (!tia_is_bookkeeping(name) && !g_hash_table_contains(names, name) &&
		    !tia_tree_has_dir(files->tree, path) && is_up_to_disk(files, path))
			g_hash_table_add(names, g_strdup(name));
	}
	return names;
}

TiaDigest tia_observe_list(TiaFiles *files, const char *path)
{
	TiaDigest kind = tia_observe_probe(files, path);
	if (kind != DIRECTORY)
		return kind;
	g_autoptr(GHashTable) names = names_in(files, path);
	TiaDigest sum = 0;
	GHashTableIter each;
	g_hash_table_iter_init(&each, names);
	for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);)
		sum += tia_digest_string(name);
	return tia_digest_mix(kind, sum);
}

TiaDigest tia_observe_module(TiaFiles *files, const char *stem)
{
	g_autofree char *dir = tia_path_dir(stem);
	g_autofree char *source = g_strconcat(stem, ".py", NULL);
	g_autofree char *package = tia_path_join(stem, "__init__.py");
	g_autofree char *extension = g_strconcat(tia_path_name(stem), ".*so", NULL);
	guint forms = (tia_observe_probe(files, source) != 0) |
		      (tia_observe_probe(files, package) != 0) << 1 |
		      (tia_observe_probe(files, stem) == DIRECTORY) << 2;
	g_autofree char *absolute = tia_files_absolute(files, dir);
	g_autoptr(GDir) listing = files->is_bare ? NULL : g_dir_open(absolute, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (g_str_has_suffix(name, ".so") && g_pattern_match_simple(extension, name))
			forms |= 1 << 3;
	return forms ? tia_digest_mix(DIRECTORY, forms) : TIA_DIGEST_ABSENT;
}
