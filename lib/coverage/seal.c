#include "coverage/seal.h"

#include "base/path.h"
#include "base/strings.h"
#include "coverage/locations.h"
#include "coverage/shown.h"
#include "coverage/source.h"
#include "coverage/withheld.h"
#include "git/git.h"
#include "git/key.h"

#include <string.h>

#define LATER_COMMITS_SEARCHED "--max-count=500"

/* Each function returns a new string. All see the coverage as it was before. */
typedef struct {
	char *(*report)(gpointer data, const char *path);
	char *(*path)(gpointer data, const char *path);
	char *(*blob)(gpointer data, const char *path, const char *blob);
	char *(*test)(gpointer data, const char *id);
} Renaming;

/* Two names can become one, so it is built anew. */
static void rename_all(TiaCoverage *coverage, const Renaming *renaming, gpointer data)
{
	g_autoptr(TiaCoverage) renamed = tia_coverage_new();
	for (guint i = 0; i < coverage->reports->len; i++) {
		g_autofree char *path = renaming->report(data, coverage->reports->pdata[i]);
		tia_coverage_add_report(renamed, path);
	}
	g_autofree guint *tests = g_new0(guint, coverage->tests->len);
	for (guint i = 1; i < coverage->tests->len; i++) {
		g_autofree char *id = renaming->test(data, coverage->tests->pdata[i]);
		tests[i] = tia_coverage_add_test(renamed, id);
	}
	TIA_EACH_NODE (node, coverage->edits) {
		const char *path = g_tree_node_key(node);
		g_tree_insert(renamed->edits, renaming->path(data, path),
			      renaming->blob(data, path, g_tree_node_value(node)));
	}
	TIA_EACH_NODE (node, coverage->files) {
		TiaFileCoverage *from = g_tree_node_value(node);
		g_autofree char *path = renaming->path(data, from->path);
		TiaFileCoverage *file = tia_coverage_add_file(renamed, path);
		if (!file->blob)
			file->blob = renaming->blob(data, from->path, from->blob);
		tia_file_absorb(file, from, tests);
	}
	renamed->commit = g_steal_pointer(&coverage->commit);
	renamed->time = coverage->time;
	renamed->is_stored = coverage->is_stored;
	renamed->is_truncated = coverage->is_truncated;
	TiaCoverage before = *coverage;
	*coverage = *renamed;
	*renamed = before;
}

/* With the path in it, two files of one content do not show as such. */
static char *token_of_blob(const TiaKey *key, const char *path, const char *blob)
{
	g_autofree char *name = g_strconcat(blob, " ", path, NULL);
	return tia_key_token(key, name);
}

typedef struct {
	const TiaCoverage *coverage;
	TiaRepo *repo;
	const TiaTree *tree;
	gboolean lacks_commit; /* `tree` is HEAD's, and only the edits tell what the commit had */
	TiaShown *shown;
	GHashTable *withheld;
} Sealer;

/* Takes `token`, and returns it borrowed. */
static const char *withhold(const Sealer *sealer, char *token, const char *text)
{
	g_hash_table_replace(sealer->withheld, token, g_strdup(text));
	return token;
}

static const char *withhold_name(const Sealer *sealer, const char *name)
{
	return withhold(sealer, tia_key_token(tia_repo_key(sealer->repo), name), name);
}

static gboolean was_committed(const Sealer *sealer, const char *path)
{
	return sealer->lacks_commit && tia_coverage_find(sealer->coverage, path) &&
	       !g_tree_lookup(sealer->coverage->edits, path);
}

static char *seal_report(gpointer data, const char *path)
{
	const Sealer *sealer = data;
	return g_strdup(tia_token_find(path) || tia_reports_is_usual(path) ||
					tia_tree_find(sealer->tree, path)
				? path
				: withhold_name(sealer, path));
}

/* The suffix of code stays, since only a change of code keeps two reports from merging. */
static char *seal_path(gpointer data, const char *path)
{
	const Sealer *sealer = data;
	if (tia_token_find(path) || tia_tree_find(sealer->tree, path) ||
	    was_committed(sealer, path))
		return g_strdup(path);
	return g_strconcat(withhold_name(sealer, path),
			   tia_source_is_code(path) ? strrchr(path, '.') : "", NULL);
}

static char *seal_blob(gpointer data, const char *path, const char *blob)
{
	const Sealer *sealer = data;
	const TiaTreeEntry *entry = tia_tree_find(sealer->tree, path);
	if (!*blob || tia_token_find(blob) || (entry && g_str_equal(entry->blob, blob)) ||
	    was_committed(sealer, path))
		return g_strdup(blob);
	return g_strdup(
		withhold(sealer, token_of_blob(tia_repo_key(sealer->repo), path, blob), blob));
}

static char *seal_test(gpointer data, const char *id)
{
	const Sealer *sealer = data;
	g_autofree char *path = tia_path_of_test(id);
	const char *rest = id + strlen(path);
	gboolean is_untracked =
		!tia_tree_find(sealer->tree, path) && g_tree_lookup(sealer->coverage->edits, path);
	gsize length = is_untracked ? 0 : tia_shown_length(sealer->shown, id);
	if (!id[length] || tia_token_find(path))
		return g_strdup(id);
	/* Unsealing may have found the file of a test, and not its name. */
	g_autofree char *file = is_untracked || length || was_committed(sealer, path)
					? seal_path(data, path)
					: NULL;
	const char *found = tia_token_find(rest);
	g_autofree char *token =
		found ? g_strndup(found, TIA_TOKEN_LENGTH) : g_strdup(withhold_name(sealer, id));
	if (length && id[length] == '[')
		return g_strdup_printf("%.*s[%s]", (int)length, id, token);
	return file ? g_strconcat(file, "::", token, NULL) : g_steal_pointer(&token);
}

/*
 * A report is left out of the edits. As a token, it would look like a changed input of the tests.
 */
static void forget_edits_of_reports(TiaCoverage *coverage)
{
	g_autoptr(GPtrArray) reports = g_ptr_array_new();
	TIA_EACH_NODE (node, coverage->edits) {
		char *path = g_tree_node_key(node);
		if (tia_reports_include(coverage, path) && !tia_source_is_code(path) &&
		    !tia_coverage_find(coverage, path))
			g_ptr_array_add(reports, path);
	}
	for (guint i = 0; i < reports->len; i++)
		g_tree_remove(coverage->edits, reports->pdata[i]);
}

void tia_coverage_seal(TiaCoverage *coverage, TiaProject *project, const TiaMap *map)
{
	TiaRepo *repo = project->repo;
	g_autoptr(TiaTree) tree =
		coverage->commit ? tia_tree_of_commit(repo, coverage->commit, NULL) : NULL;
	gboolean lacks_commit = !tree;
	if (!tree && !(tree = tia_tree_of_commit(repo, "HEAD", NULL)))
		tree = tia_tree_of_commit(repo, NULL, NULL);
	g_autoptr(TiaShown) shown = tia_shown_new(repo, tree, map);
	g_autoptr(GHashTable) withheld = tia_withheld_new();
	Sealer sealer = {coverage, repo, tree, lacks_commit, shown, withheld};
	forget_edits_of_reports(coverage);
	rename_all(coverage, &(Renaming){seal_report, seal_path, seal_blob, seal_test}, &sealer);
	tia_withheld_add(project->database, withheld);
}

typedef struct {
	const TiaCoverage *coverage;
	TiaRepo *repo;
	GHashTable *texts; /* token -> what it stands for */
	gboolean has_searched;
} Unsealer;

static void offer_file(const Unsealer *unsealer, const char *path, const char *blob)
{
	const TiaKey *key = tia_repo_key(unsealer->repo);
	g_hash_table_insert(unsealer->texts, tia_key_token(key, path), g_strdup(path));
	g_hash_table_insert(unsealer->texts, token_of_blob(key, path, blob), g_strdup(blob));
}

static void offer_work_tree(const Unsealer *unsealer)
{
	g_autoptr(TiaTree) tree = tia_tree_of_work_tree(unsealer->repo, NULL);
	g_autoptr(TiaTree) committed =
		tia_tree_of_commit(unsealer->repo, unsealer->coverage->commit, NULL);
	for (guint i = 0; tree && i < tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(tree, i);
		const TiaTreeEntry *before =
			committed ? tia_tree_find(committed, entry->path) : NULL;
		if (!before || before->digest != entry->digest)
			offer_file(unsealer, entry->path, entry->blob);
	}
}

/* What was measured is often committed next, and may have changed again since. */
static void offer_later_commits(const Unsealer *unsealer)
{
	g_autofree char *earlier = g_strconcat("^", unsealer->coverage->commit, NULL);
	g_autoptr(GString) commits = tia_git(unsealer->repo->root,
					     TIA_STRV("rev-list", LATER_COMMITS_SEARCHED, "HEAD",
						      "--branches", "--remotes", earlier, "--"),
					     NULL, NULL);
	g_autoptr(GString) changes = commits && commits->len
					     ? tia_git(unsealer->repo->root,
						       TIA_STRV("diff-tree", "--stdin", "-r", "-z",
								"--no-commit-id", "--no-renames"),
						       commits, NULL)
					     : NULL;
	gsize offset = 0;
	for (const char *change; changes && (change = tia_next_record(changes, &offset));) {
		/* ":MODE MODE BLOB BLOB STATUS", and then the path. */
		g_auto(GStrv) fields = g_strsplit(change, " ", -1);
		const char *path = tia_next_record(changes, &offset);
		if (path && g_strv_length(fields) == 5)
			offer_file(unsealer, path, fields[3]);
	}
}

/* What the first token in `sealed` stands for, or NULL. */
static const char *look_up(const Unsealer *unsealer, const char *sealed)
{
	const char *found = tia_token_find(sealed);
	g_autofree char *token = found ? g_strndup(found, TIA_TOKEN_LENGTH) : NULL;
	return token ? g_hash_table_lookup(unsealer->texts, token) : NULL;
}

static const char *search_for(Unsealer *unsealer, const char *sealed)
{
	const char *token = tia_token_find(sealed);
	if (token && !unsealer->has_searched && !look_up(unsealer, token) &&
	    tia_token_key_id(token) == tia_key_id(tia_repo_key(unsealer->repo))) {
		unsealer->has_searched = TRUE;
		offer_work_tree(unsealer);
		offer_later_commits(unsealer);
	}
	return look_up(unsealer, sealed);
}

/* Anybody may have written the note, and put a token of one kind in the place of another. */
static char *unseal_path(gpointer data, const char *path)
{
	const char *text = search_for(data, path);
	return g_strdup(text && *text && tia_path_is_inside(text) ? text : path);
}

static char *unseal_blob(gpointer data, const char *path G_GNUC_UNUSED, const char *blob)
{
	const char *text = search_for(data, blob);
	return g_strdup(text && *text && !text[strspn(text, "0123456789abcdef")] ? text : blob);
}

static char *unseal_test(gpointer data, const char *id)
{
	g_autofree char *path = tia_path_of_test(id);
	const char *rest = id + strlen(path);
	const char *whole = look_up(data, *rest ? rest : id);
	if (whole || !*rest)
		return g_strdup(whole ? whole : id);
	g_autofree char *file = unseal_path(data, path);
	return g_strconcat(file, rest, NULL);
}

static gboolean has_token(const GPtrArray *names)
{
	for (guint i = 0; i < names->len; i++)
		if (tia_token_find(names->pdata[i]))
			return TRUE;
	return FALSE;
}

void tia_coverage_unseal(TiaCoverage *coverage, TiaProject *project)
{
	if (!has_token(coverage->reports) && !has_token(coverage->tests) &&
	    !tia_coverage_withholds_content(coverage))
		return;
	g_autoptr(GHashTable) texts = tia_withheld_load(project->database);
	Unsealer unsealer = {coverage, project->repo, texts, FALSE};
	rename_all(coverage, &(Renaming){unseal_path, unseal_path, unseal_blob, unseal_test},
		   &unsealer);
}
