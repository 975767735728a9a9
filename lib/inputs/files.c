/* Facts about files. The tree answers for those that git lists, and the disk for the rest. */

#include "inputs/observers.h"

#include "base/path.h"
#include "git/git.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define DIRECTORY tia_digest_string("directory")
#define PLAIN_FILE tia_digest_string("file")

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

/* What a commit lacks may still be on disk, but a checkout would keep it only if git ignores it. */
static gboolean is_up_to_disk(TiaSnapshot *snapshot, const char *path)
{
	if (snapshot->is_bare || snapshot->tree->is_work_tree || *path == '/')
		return !snapshot->is_bare;
	g_autofree char *absolute = tia_snapshot_absolute(snapshot, path);
	if (!g_file_test(absolute, G_FILE_TEST_EXISTS))
		return FALSE;
	if (!snapshot->work_tree)
		snapshot->work_tree = tia_tree_of_work_tree(snapshot->project->repo, NULL);
	return !snapshot->work_tree || !tia_tree_holds(snapshot->work_tree, path);
}

TiaDigest tia_observe_read(TiaSnapshot *snapshot, const char *path)
{
	const TiaTreeEntry *entry = tia_tree_find(snapshot->tree, path);
	/* What a link leads to is a fact of its own. */
	if (entry || (entry = tia_tree_link_above(snapshot->tree, path)))
		return tia_tree_entry_is_submodule(entry) ? DIRECTORY : entry->digest;
	if (tia_tree_has_dir(snapshot->tree, path))
		return DIRECTORY;
	g_autofree char *absolute = tia_snapshot_absolute(snapshot, path);
	return is_up_to_disk(snapshot, path) ? tia_observe_disk(absolute) : TIA_DIGEST_ABSENT;
}

static TiaDigest probe_above_root(const TiaSnapshot *snapshot, const char *name)
{
	g_autofree char *dir = g_strdup(snapshot->project->repo->root);
	for (char *slash; (slash = strrchr(dir, '/'));) {
		*slash = '\0';
		g_autofree char *path = g_strconcat(dir, "/", name, NULL);
		if (g_file_test(path, G_FILE_TEST_EXISTS))
			return PLAIN_FILE;
	}
	return TIA_DIGEST_ABSENT;
}

TiaDigest tia_observe_probe(TiaSnapshot *snapshot, const char *path)
{
	if (g_str_has_prefix(path, TIA_ABOVE_ROOT))
		return probe_above_root(snapshot, path + strlen(TIA_ABOVE_ROOT));
	const TiaTreeEntry *entry = tia_tree_find(snapshot->tree, path);
	if (entry && !tia_tree_entry_is_link(entry) && !tia_tree_entry_is_submodule(entry))
		return PLAIN_FILE;
	if (entry || tia_tree_link_above(snapshot->tree, path) ||
	    tia_tree_has_dir(snapshot->tree, path))
		return tia_observe_read(snapshot, path);
	g_autofree char *absolute = tia_snapshot_absolute(snapshot, path);
	if (!g_file_test(absolute, G_FILE_TEST_EXISTS) || !is_up_to_disk(snapshot, path))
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
static GHashTable *names_in(TiaSnapshot *snapshot, const char *dir)
{
	GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	guint first;
	for (guint end = tia_tree_below(snapshot->tree, dir, &first); first < end; first++) {
		const char *name = tia_path_below(dir, tia_tree_at(snapshot->tree, first)->path);
		gsize length = strcspn(name, "/");
		g_hash_table_add(names, g_strndup(name, length + (name[length] != '\0')));
	}
	g_autofree char *absolute = tia_snapshot_absolute(snapshot, dir);
	g_autoptr(GDir) listing = g_dir_open(absolute, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = tia_path_join(dir, name);
		if (!tia_is_bookkeeping(name) && !g_hash_table_contains(names, name) &&
		    !tia_tree_has_dir(snapshot->tree, path) && is_up_to_disk(snapshot, path))
			g_hash_table_add(names, g_strdup(name));
	}
	return names;
}

TiaDigest tia_observe_list(TiaSnapshot *snapshot, const char *path)
{
	TiaDigest kind = tia_observe_probe(snapshot, path);
	if (kind != DIRECTORY)
		return kind;
	g_autoptr(GHashTable) names = names_in(snapshot, path);
	TiaDigest sum = 0;
	GHashTableIter each;
	g_hash_table_iter_init(&each, names);
	for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);)
		sum += tia_digest_string(name);
	return tia_digest_mix(kind, sum);
}

TiaDigest tia_observe_module(TiaSnapshot *snapshot, const char *stem)
{
	g_autofree char *dir = tia_path_dir(stem);
	g_autofree char *source = g_strconcat(stem, ".py", NULL);
	g_autofree char *package = tia_path_join(stem, "__init__.py");
	g_autofree char *extension = g_strconcat(tia_path_name(stem), ".*so", NULL);
	guint forms = (tia_observe_probe(snapshot, source) != 0) |
		      (tia_observe_probe(snapshot, package) != 0) << 1 |
		      (tia_observe_probe(snapshot, stem) == DIRECTORY) << 2;
	g_autofree char *absolute = tia_snapshot_absolute(snapshot, dir);
	g_autoptr(GDir) listing = snapshot->is_bare ? NULL : g_dir_open(absolute, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (g_str_has_suffix(name, ".so") && g_pattern_match_simple(extension, name))
			forms |= 1 << 3;
	return forms ? tia_digest_mix(DIRECTORY, forms) : TIA_DIGEST_ABSENT;
}
