#include "coverage/source.h"

#include "base/path.h"
#include "base/strings.h"
#include "git/objects.h"
#include "source/parse.h"

#include <git2.h>
#include <string.h>

gboolean tia_source_is_code(const char *path)
{
	const char *suffix = strrchr(tia_path_name(path), '.');
	return suffix &&
	       g_strv_contains(TIA_STRV("c", "cc", "cjs", "clj", "cpp", "cs", "cxx", "dart", "erl",
					"ex", "exs", "fs", "go", "groovy", "h", "hpp", "hs", "java",
					"jl", "js", "jsx", "kt", "lua", "m", "mjs", "mm", "php",
					"pl", "pm", "ps1", "py", "pyx", "rb", "rs", "scala", "sh",
					"svelte", "swift", "ts", "tsx", "vb", "vue", "zig"),
			       suffix + 1);
}

gboolean tia_source_is_named_as_test(const char *path)
{
	const char *name = tia_path_name(path);
	if (!tia_source_is_code(name))
		return FALSE;
	for (const char *const *pattern = TIA_STRV("test_*", "tests.py", "*_test.*", "*_spec.rb",
						   "*.test.*", "*.spec.*", "?*Test.*", "?*Tests.*");
	     *pattern; pattern++)
		if (g_pattern_match_simple(*pattern, name))
			return TRUE;
	return FALSE;
}

gboolean tia_source_is_for_tests(const TiaRepo *repo, const char *path)
{
	const char *const *chosen = tia_config_get_all(repo->config, "tia.coverage.tests");
	if (*chosen)
		return tia_path_matches_any(chosen, path);
	g_auto(GStrv) components = g_strsplit(path, "/", -1);
	for (char **component = components; *component; component++)
		if (g_strv_contains(
			    TIA_STRV("test", "tests", "__tests__", "testdata", "conftest.py"),
			    *component))
			return TRUE;
	return tia_source_is_named_as_test(path);
}

static GString *text_of(const char *data, gsize length)
{
	GString *text = g_string_sized_new(length);
	for (gsize i = 0; i < length; i++)
		if (data[i] != '\r' || i + 1 == length || data[i + 1] != '\n')
			g_string_append_c(text, data[i]);
	return text;
}

GString *tia_source_read_blob(TiaRepo *repo, const char *blob, GError **error)
{
	g_autoptr(GBytes) bytes = tia_objects_read_blob(repo, blob, error);
	return bytes ? text_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

GString *tia_source_read(TiaRepo *repo, const TiaTree *tree, const TiaTreeEntry *entry,
			 GError **error)
{
	if (!entry || tia_tree_entry_is_link(entry) || tia_tree_entry_is_submodule(entry))
		return g_string_new(NULL);
	if (!tree->is_work_tree)
		return tia_source_read_blob(repo, entry->blob, error);
	g_autofree char *path = g_build_filename(repo->root, entry->path, NULL);
	g_autofree char *data = NULL;
	gsize length;
	return g_file_get_contents(path, &data, &length, error) ? text_of(data, length) : NULL;
}

TiaSnapshot *tia_source_snapshot(TiaProject *project, const char *commit, const TiaTree *tree,
				 GError **error)
{
	return tree->is_work_tree ? tia_snapshot_of_work_tree(project, NULL, error)
				  : tia_snapshot_of_commit(project, commit, NULL, error);
}

TiaOutline *tia_source_outline(const char *path, const GString *text)
{
	return text && g_str_has_suffix(path, ".py") ? tia_outline_parse(text->str, text->len)
						     : NULL;
}

const TiaUnit *tia_source_function_at(const TiaOutline *outline, guint line)
{
	const TiaUnit *found = NULL;
	for (guint i = 0; outline && i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		if ((unit->shape.kind == TIA_UNIT_FUNCTION || unit->shape.kind == TIA_UNIT_INNER) &&
		    line > unit->first_line && line >= unit->body_line && line <= unit->last_line)
			found = unit;
	}
	return found;
}

static int add_hunk(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *found,
		    void *hunks)
{
	TiaHunk hunk = {found->old_start, found->old_lines, found->new_start, found->new_lines};
	g_array_append_val(hunks, hunk);
	return 0;
}

GArray *tia_source_diff(const GString *older, const GString *newer)
{
	GArray *hunks = g_array_new(FALSE, FALSE, sizeof(TiaHunk));
	git_libgit2_init();
	git_diff_options options;
	git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
	options.flags = GIT_DIFF_INDENT_HEURISTIC;
	options.context_lines = 0;
	git_diff_buffers(older->str, older->len, NULL, newer->str, newer->len, NULL, &options, NULL,
			 NULL, add_hunk, NULL, hunks);
	return hunks;
}

GTree *tia_source_edits(const TiaTree *older, const TiaTree *newer)
{
	GTree *edits = tia_string_tree_new(g_free);
	for (guint i = 0; i < newer->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(newer, i);
		const TiaTreeEntry *before = tia_tree_find(older, entry->path);
		if (!before || !g_str_equal(before->blob, entry->blob))
			g_tree_insert(edits, g_strdup(entry->path), g_strdup(entry->blob));
	}
	for (guint i = 0; i < older->entries->len; i++)
		if (!tia_tree_find(newer, tia_tree_at(older, i)->path))
			g_tree_insert(edits, g_strdup(tia_tree_at(older, i)->path), g_strdup(""));
	return edits;
}

const char *tia_source_measured_blob(const TiaCoverage *coverage, const TiaTree *committed,
				     const char *path)
{
	const TiaFileCoverage *file = tia_coverage_find(coverage, path);
	const char *blob = file ? file->blob : g_tree_lookup(coverage->edits, path);
	if (blob || !committed)
		return blob;
	const TiaTreeEntry *entry = tia_tree_find(committed, path);
	return entry ? entry->blob : "";
}
