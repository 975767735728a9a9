#include "drift/stage.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "git/git.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

static gboolean is_same(const TiaTreeEntry *entry, const TiaTree *tree)
{
	const TiaTreeEntry *other = tia_tree_find(tree, entry->path);
	return other && other->digest == entry->digest;
}

TiaDriftStage *tia_drift_stage_new(const TiaRepo *repo, const TiaDriftRecording *recording,
				   const char *scratch, const TiaTree *work_tree,
				   const TiaTree *before, const TiaTree *after)
{
	TiaDriftStage *stage = g_new(TiaDriftStage, 1);
	*stage = (TiaDriftStage){repo,
				 recording,
				 work_tree,
				 {before, after},
				 g_ptr_array_new(),
				 g_build_filename(scratch, "stage", NULL),
				 NULL};
	for (guint i = 0; i < before->entries->len; i++)
		if (!is_same(tia_tree_at(before, i), after))
			g_ptr_array_add(stage->differing, (char *)tia_tree_at(before, i)->path);
	for (guint i = 0; i < after->entries->len; i++)
		if (!tia_tree_find(before, tia_tree_at(after, i)->path))
			g_ptr_array_add(stage->differing, (char *)tia_tree_at(after, i)->path);
	g_ptr_array_sort(stage->differing, tia_compare_strings);
	return stage;
}

void tia_drift_stage_free(TiaDriftStage *stage)
{
	g_ptr_array_unref(stage->differing);
	g_free(stage->directory);
	g_free(stage);
}

static GBytes *read_entry(const TiaDriftStage *stage, const TiaTreeEntry *entry, GError **error)
{
	if (is_same(entry, stage->work_tree)) {
		g_autofree char *path = g_build_filename(stage->repo->root, entry->path, NULL);
		char *content = tia_tree_entry_is_link(entry) ? g_file_read_link(path, NULL) : NULL;
		gsize length = content ? strlen(content) : 0;
		if (content || g_file_get_contents(path, &content, &length, NULL))
			return g_bytes_new_take(content, length);
	}
	g_autofree char *as_path = g_strconcat("--path=", entry->path, NULL);
	GString *content =
		tia_git(stage->repo->root,
			tia_tree_entry_is_link(entry)
				? TIA_STRV("cat-file", "blob", entry->blob)
				: TIA_STRV("cat-file", "--filters", as_path, entry->blob),
			NULL, error);
	return content ? g_string_free_to_bytes(content) : NULL;
}

GBytes *tia_drift_stage_read(const TiaDriftStage *stage, TiaDriftSide side, const char *path,
			     GError **error)
{
	const TiaTreeEntry *entry = tia_tree_find(stage->trees[side], path);
	return entry && !tia_tree_entry_is_submodule(entry) ? read_entry(stage, entry, error)
							    : g_bytes_new_static("", 0);
}

/* The path of a file in the stage, whose directory exists then. */
static char *prepare(const TiaDriftStage *stage, const char *path)
{
	char *target = g_build_filename(stage->directory, path, NULL);
	g_autofree char *parent = g_path_get_dirname(target);
	g_mkdir_with_parents(parent, 0777);
	return target;
}

static gboolean put(const TiaDriftStage *stage, const TiaTreeEntry *entry, time_t modified,
		    GError **error)
{
	if (!tia_path_is_inside(entry->path))
		return tia_fail(error, "the path '%s' leads out of the repository", entry->path);
	g_autofree char *target = prepare(stage, entry->path);
	g_autofree char *link = NULL;
	if (tia_tree_entry_is_submodule(entry)) {
		link = g_build_filename(stage->repo->root, entry->path, NULL);
	} else {
		g_autoptr(GBytes) content = read_entry(stage, entry, error);
		if (!content)
			return FALSE;
		gsize length;
		const char *data = g_bytes_get_data(content, &length);
		if (!tia_tree_entry_is_link(entry))
			return g_file_set_contents_full(target, data, (gssize)length,
							G_FILE_SET_CONTENTS_NONE,
							entry->mode & 0100 ? 0777 : 0666, error) &&
			       (g_utime(target, &(struct utimbuf){modified, modified}) == 0 ||
				tia_fail(error, "cannot date '%s': %s", target, g_strerror(errno)));
		link = g_strndup(data, length);
	}
	return symlink(link, target) == 0 ||
	       tia_fail(error, "cannot create '%s': %s", target, g_strerror(errno));
}

/* Generated modules and built extensions are in no version, and yet both need them. */
static gboolean put_ignored(const TiaDriftStage *stage, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_add_many(builder, "ls-files", "-z", "--others", "--ignored",
				"--exclude-standard", "--", ":(glob)*.py", ":(glob)*.so",
				":(exclude,glob)**/__pycache__/**", NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const char *name;
	json_t *file;
	json_object_foreach (json_object_get(stage->recording->python, "modules"), name, file) {
		g_autofree char *directory = tia_path_dir(json_string_value(file));
		char *pathspec = g_strconcat(":(literal)", directory, NULL);
		if (g_hash_table_add(seen, pathspec) && *directory)
			g_strv_builder_add(builder, pathspec);
	}
	g_auto(GStrv) args = g_strv_builder_end(builder);
	g_autoptr(GString) listed =
		tia_git(stage->repo->root, (const char *const *)args, NULL, error);
	if (!listed)
		return FALSE;
	gsize offset = 0;
	for (const char *path; (path = tia_next_record(listed, &offset));) {
		g_autofree char *target = prepare(stage, path);
		g_autofree char *source = g_build_filename(stage->repo->root, path, NULL);
		/* One that is missing shows as the same failure in both versions. */
		tia_copy_file(source, target, NULL);
	}
	return TRUE;
}

/* A directory that is left behind would be importable. */
static void take_away(const TiaDriftStage *stage, const TiaTree *wanted, const char *path)
{
	g_autofree char *file = g_build_filename(stage->directory, path, NULL);
	if (!tia_path_is_inside(path) || !tia_tree_find(stage->shown, path))
		return;
	g_unlink(file);
	char *directory = tia_path_dir(path);
	while (*directory && !tia_tree_has_dir(wanted, directory)) {
		g_autofree char *child = directory;
		g_autofree char *gone = g_build_filename(stage->directory, child, NULL);
		tia_path_remove_tree(gone);
		directory = tia_path_dir(child);
	}
	g_free(directory);
}

gboolean tia_drift_stage_show(TiaDriftStage *stage, TiaDriftSide side, GError **error)
{
	const TiaTree *wanted = stage->trees[side];
	/* Python takes its bytecode for current if the source's size and date are the same. */
	const time_t modified = 1000000000;
	if (stage->shown == wanted)
		return TRUE;
	gboolean is_empty = !stage->shown;
	for (guint i = 0; !is_empty && i < stage->differing->len; i++)
		take_away(stage, wanted, stage->differing->pdata[i]);
	for (guint i = 0; i < wanted->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(wanted, i);
		gboolean is_common = is_same(entry, stage->trees[!side]);
		if ((is_empty || !is_common) &&
		    !put(stage, entry, modified + (is_common ? 0 : side), error))
			return FALSE;
	}
	stage->shown = wanted;
	return !is_empty || put_ignored(stage, error);
}
