#include "git/notes.h"

#include "base/path.h"
#include "base/strings.h"
#include "git/git.h"
#include "git/objects.h"
#include "git/tree.h"

#include <git2.h>
#include <string.h>

/* git deltifies blobs that share a path, so a copy here makes each pushed note a small delta. */
#define LATEST_PATH ".latest"
#define TIMES_PATH ".ledger"
#define EDIT_ATTEMPTS 32
#define ANCESTORS_SEARCHED "2000"

TiaNotes *tia_notes_read(const TiaRepo *repo, const char *ref, GError **error)
{
	g_autoptr(TiaNotes) notes = g_new0(TiaNotes, 1);
	notes->ref = g_strdup(ref);
	notes->blobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	notes->tip = tia_repo_lookup(repo, ref);
	g_autoptr(TiaTree) tree = tia_tree_of_commit(repo, notes->tip, error);
	if (!tree)
		return NULL;
	for (guint i = 0; i < tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(tree, i);
		g_autoptr(GString) commit = g_string_new(entry->path);
		g_string_replace(commit, "/", "", 0);
		if (g_str_equal(entry->path, LATEST_PATH))
			notes->latest = g_strdup(entry->blob);
		else if (g_str_equal(entry->path, TIMES_PATH))
			notes->times_blob = g_strdup(entry->blob);
		else if (commit->len == GIT_OID_HEXSZ &&
			 strspn(commit->str, "0123456789abcdef") == commit->len)
			g_hash_table_insert(notes->blobs, g_strdup(commit->str),
					    g_strdup(entry->blob));
	}
	return g_steal_pointer(&notes);
}

void tia_notes_free(TiaNotes *notes)
{
	g_hash_table_unref(notes->blobs);
	g_free(notes->ref);
	g_free(notes->tip);
	g_free(notes->latest);
	g_free(notes->times_blob);
	g_clear_pointer(&notes->times, tia_note_times_free);
	g_free(notes);
}

static const char *annotated(const TiaNotes *notes, const char *commit)
{
	gpointer key = NULL;
	g_hash_table_lookup_extended(notes->blobs, commit, &key, NULL);
	return key;
}

static const char *annotated_last(const TiaNotes *notes)
{
	GHashTableIter each;
	gpointer commit = NULL;
	gpointer blob;
	g_hash_table_iter_init(&each, notes->blobs);
	while (g_hash_table_iter_next(&each, &commit, &blob) && g_strcmp0(blob, notes->latest) != 0)
		continue;
	return commit;
}

const char *tia_notes_of_ancestor(const TiaRepo *repo, const TiaNotes *notes, const char *commit)
{
	const char *found = annotated(notes, commit);
	if (found)
		return found;

	/* A short walk finds most notes, and a long one is slow in a large repository. */
	for (const char *const *depth = TIA_STRV("32", ANCESTORS_SEARCHED); *depth; depth++) {
		g_autofree char *history =
			tia_git_text(repo->root, TIA_STRV("rev-list", "-n", *depth, commit), NULL);
		g_auto(GStrv) ancestors = g_strsplit(history ? history : "", "\n", -1);
		for (char **ancestor = ancestors; *ancestor; ancestor++)
			if ((found = annotated(notes, *ancestor)))
				return found;
	}
	return NULL;
}

const char *tia_notes_nearest(const TiaRepo *repo, const TiaNotes *notes, const char *commit)
{
	const char *found = g_hash_table_size(notes->blobs) < 2
				    ? annotated(notes, commit)
				    : tia_notes_of_ancestor(repo, notes, commit);
	return found ? found : annotated_last(notes);
}

TiaNoteTimes *tia_notes_times(TiaRepo *repo, TiaNotes *notes, GError **error)
{
	if (notes->times)
		return notes->times;
	g_autoptr(GBytes) stored = NULL;
	if (notes->times_blob && !(stored = tia_objects_read_blob(repo, notes->times_blob, error)))
		return NULL;
	return notes->times = tia_note_times_decode(stored);
}

static int compare_ages(gconstpointer a, gconstpointer b, gpointer times)
{
	gint64 first = tia_note_time(times, *(const char *const *)a);
	gint64 second = tia_note_time(times, *(const char *const *)b);
	return first == second ? tia_compare_strings(a, b) : first < second ? 1 : -1;
}

GPtrArray *tia_notes_by_age(const TiaNotes *notes)
{
	GPtrArray *commits = g_ptr_array_new();
	GHashTableIter each;
	g_hash_table_iter_init(&each, notes->blobs);
	for (gpointer commit; g_hash_table_iter_next(&each, &commit, NULL);)
		g_ptr_array_add(commits, commit);
	g_ptr_array_sort_with_data(commits, compare_ages, notes->times);
	return commits;
}

const char *tia_notes_set(TiaRepo *repo, TiaNotes *notes, const char *commit, GBytes *content,
			  GError **error)
{
	TiaNoteTimes *times = tia_notes_times(repo, notes, error);
	if (!times)
		return NULL;
	tia_note_times_advance(times, commit, MAX(g_get_real_time(), times->horizon + 1));
	return tia_notes_replace(repo, notes, commit, content, error);
}

const char *tia_notes_replace(TiaRepo *repo, TiaNotes *notes, const char *commit, GBytes *content,
			      GError **error)
{
	git_repository *objects = tia_objects_open(repo, error);
	if (!objects)
		return NULL;
	git_oid blob;
	if (git_blob_create_from_buffer(&blob, objects, g_bytes_get_data(content, NULL),
					g_bytes_get_size(content)) < 0) {
		tia_objects_fail(error, "store the note");
		return NULL;
	}
	g_free(notes->latest);
	notes->latest = g_strdup(git_oid_tostr_s(&blob));
	g_hash_table_insert(notes->blobs, g_strdup(commit), g_strdup(notes->latest));
	return notes->latest;
}

static gboolean insert_blob(git_treebuilder *builder, const char *name, const char *id)
{
	git_oid oid;
	return git_oid_fromstr(&oid, id) == 0 &&
	       git_treebuilder_insert(NULL, builder, name, &oid, GIT_FILEMODE_BLOB) == 0;
}

static gboolean write_times(git_repository *objects, TiaNotes *notes)
{
	g_autofree char *text = tia_note_times_encode(notes->times, notes->blobs);
	git_oid blob;
	if (git_blob_create_from_buffer(&blob, objects, text, strlen(text)) < 0)
		return FALSE;
	g_free(notes->times_blob);
	notes->times_blob = g_strdup(git_oid_tostr_s(&blob));
	return TRUE;
}

static gboolean write_tree(git_repository *objects, const TiaNotes *notes, git_oid *tree)
{
	git_treebuilder *builder;
	/* A partial clone may lack the blobs of older notes. */
	git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
	if (git_treebuilder_new(&builder, objects, NULL) < 0)
		return FALSE;
	gboolean ok = insert_blob(builder, TIMES_PATH, notes->times_blob) &&
		      (!notes->latest || insert_blob(builder, LATEST_PATH, notes->latest));
	GHashTableIter each;
	g_hash_table_iter_init(&each, notes->blobs);
	for (gpointer commit, blob; ok && g_hash_table_iter_next(&each, &commit, &blob);)
		ok = insert_blob(builder, commit, blob);
	ok = ok && git_treebuilder_write(tree, builder) == 0;
	git_treebuilder_free(builder);
	return ok;
}

/* The tool signs its own commits: CI machines often have no user.name. */
static gboolean write_commit(git_repository *objects, const git_oid *tree,
			     const char *const *parents, const char *message, git_oid *commit)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "tree %s\n", git_oid_tostr_s(tree));
	for (; *parents; parents++)
		g_string_append_printf(text, "parent %s\n", *parents);
	for (const char *const *role = TIA_STRV("author", "committer"); *role; role++)
		g_string_append_printf(
			text, "%s git tia <git-tia@localhost> %" G_GINT64_FORMAT " +0000\n", *role,
			g_get_real_time() / G_USEC_PER_SEC);
	g_string_append_printf(text, "\n%s\n\n" TIA_NOTES_TRAILER "\n", message);

	git_odb *odb = NULL;
	gboolean ok = git_repository_odb(&odb, objects) == 0 &&
		      git_odb_write(commit, odb, text->str, text->len, GIT_OBJECT_COMMIT) == 0;
	git_odb_free(odb);
	return ok;
}

char *tia_notes_write(TiaRepo *repo, TiaNotes *notes, const char *const *parents,
		      const char *message, GError **error)
{
	git_repository *objects = tia_objects_open(repo, error);
	if (!objects || !tia_notes_times(repo, notes, error))
		return NULL;
	git_oid tree;
	git_oid commit;
	if (write_times(objects, notes) && write_tree(objects, notes, &tree) &&
	    write_commit(objects, &tree, parents, message, &commit))
		return g_strdup(git_oid_tostr_s(&commit));
	tia_objects_fail(error, "store the notes");
	return NULL;
}

gboolean tia_notes_commit(TiaRepo *repo, TiaNotes *notes, const char *const *parents,
			  const char *message, GError **error)
{
	g_autofree char *tip = tia_notes_write(repo, notes, parents, message, error);
	return tip && tia_notes_move(repo, notes, tip, error);
}

gboolean tia_notes_move(const TiaRepo *repo, TiaNotes *notes, const char *tip, GError **error)
{
	g_autofree char *moved = tia_git_text(
		repo->root, TIA_STRV("update-ref", notes->ref, tip, notes->tip ? notes->tip : ""),
		error);
	if (!moved)
		return FALSE;
	g_free(notes->tip);
	notes->tip = g_strdup(tip);
	return TRUE;
}

gboolean tia_notes_edit(const TiaRepo *repo, const char *ref, TiaNotesEdit edit, gpointer data,
			GError **error)
{
	for (int attempt = 1;; attempt++) {
		g_autoptr(TiaNotes) notes = tia_notes_read(repo, ref, error);
		if (!notes)
			return FALSE;
		g_autoptr(GError) problem = NULL;
		if (edit(notes, data, &problem))
			return TRUE;
		g_autofree char *tip = tia_repo_lookup(repo, ref);
		if (attempt == EDIT_ATTEMPTS || g_strcmp0(tip, notes->tip) == 0) {
			g_propagate_error(error, g_steal_pointer(&problem));
			return FALSE;
		}
	}
}

static void annotated_free(gpointer data)
{
	TiaAnnotated *commit = data;
	g_free(commit->id);
	g_free(commit->subject);
	g_free(commit);
}

static void add_annotated(GPtrArray *log, const char *id, const char *subject)
{
	TiaAnnotated *commit = g_new(TiaAnnotated, 1);
	*commit = (TiaAnnotated){g_strdup(id), g_strdup(subject)};
	g_ptr_array_add(log, commit);
}

GPtrArray *tia_notes_log(const TiaRepo *repo, const TiaNotes *notes, GError **error)
{
	g_autoptr(GPtrArray) log = g_ptr_array_new_with_free_func(annotated_free);
	g_autofree char **commits = (char **)g_hash_table_get_keys_as_array(notes->blobs, NULL);
	if (!*commits)
		return g_steal_pointer(&log);
	g_autofree char *joined = g_strjoinv("\n", commits);
	g_autoptr(GString) wanted = g_string_append_c(g_string_new(joined), '\n');
	g_autoptr(GString) listing = tia_git(repo->root,
					     TIA_STRV("rev-list", "--no-walk", "--ignore-missing",
						      "--pretty=oneline", "--stdin"),
					     wanted, error);
	if (!listing)
		return NULL;
	g_auto(GStrv) lines = g_strsplit(listing->str, "\n", -1);
	for (char **line = lines; *line && **line; line++) {
		g_auto(GStrv) fields = g_strsplit(*line, " ", 2);
		add_annotated(log, fields[0], fields[1] ? fields[1] : "");
	}
	for (char **commit = commits; *commit; commit++)
		if (!strstr(listing->str, *commit))
			add_annotated(log, *commit, NULL);
	return g_steal_pointer(&log);
}
