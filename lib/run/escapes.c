#include "run/escapes.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "git/git.h"
#include "git/notes.h"
#include "git/parents.h"
#include "run/job.h"
#include "run/survey.h"

#define COMMITS_SEARCHED "2000"

static void clear_escape(gpointer data)
{
	TiaEscape *escape = data;
	g_free(escape->name);
	g_free(escape->commit);
}

GArray *tia_escapes_new(void)
{
	GArray *escapes = g_array_new(FALSE, FALSE, sizeof(TiaEscape));
	g_array_set_clear_func(escapes, clear_escape);
	return escapes;
}

static void add(GArray *escapes, const TiaSelection *selection, const char *name, gboolean is_file)
{
	for (guint i = 0; i < escapes->len; i++)
		if (g_str_equal(g_array_index(escapes, TiaEscape, i).name, name))
			return;
	TiaEscape escape = {g_strdup(name), is_file, g_strdup(selection->snapshot->commit)};
	g_array_append_val(escapes, escape);
}

static GHashTable *find_skipped(const TiaPlan *plan)
{
	GHashTable *skipped = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < plan->choices->len; i++)
		if (!tia_plan_choice(plan, i)->cause && !tia_plan_choice(plan, i)->is_excluded)
			g_hash_table_add(skipped, (char *)tia_plan_choice(plan, i)->id);
	return skipped;
}

static gboolean is_uncollectable(const TiaFile *file)
{
	return file->flags & TIA_FILE_RAISED && file->flags & TIA_FILE_UNCOLLECTED;
}

/* A test that the plan does not know runs whenever pytest collects its file. */
void tia_escapes_find(GArray *escapes, const TiaSelection *selection, const GPtrArray *failed,
		      const TiaMap *map)
{
	if (selection->plan->run_all)
		return;
	g_autoptr(GHashTable) pruned = tia_job_prunable(selection, FALSE);
	g_autoptr(GHashTable) skipped = find_skipped(selection->plan);
	for (guint i = 0; i < failed->len; i++) {
		const char *id = failed->pdata[i];
		g_autofree char *path = tia_path_of_test(id);
		if (g_hash_table_contains(skipped, id) || g_hash_table_contains(pruned, path))
			add(escapes, selection, id, FALSE);
	}
	for (guint i = 0; map && i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (is_uncollectable(file) && g_hash_table_contains(pruned, file->path))
			add(escapes, selection, file->path, TRUE);
	}
}

/* The ids of a map's failed tests, then the paths of the files that it could not collect. */
static GPtrArray *failures_of(const TiaMap *map)
{
	GPtrArray *names = g_ptr_array_new();
	for (guint i = 0; i < map->tests->len; i++)
		if (tia_map_test(map, i)->status == TIA_TEST_FAILED)
			g_ptr_array_add(names, (char *)tia_map_test(map, i)->id);
	for (guint i = 0; i < map->files->len; i++)
		if (is_uncollectable(tia_map_file(map, i)))
			g_ptr_array_add(names, (char *)tia_map_file(map, i)->path);
	return names;
}

/* How many of `names` are not among the failures of a map. */
static guint count_missing(const GPtrArray *names, const TiaMap *map)
{
	g_autoptr(GPtrArray) failures = failures_of(map);
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < failures->len; i++)
		g_hash_table_add(known, failures->pdata[i]);
	guint count = 0;
	for (guint i = 0; i < names->len; i++)
		count += !g_hash_table_contains(known, names->pdata[i]);
	return count;
}

/* Makes the plan for `later`'s commit from the note of `base`, as its pull request did. */
static gboolean judge(GArray *escapes, const TiaSelection *present, TiaEvidence *later,
		      const char *base, GError **error)
{
	TiaProject *project = present->snapshot->project;
	g_autoptr(TiaSelection) past = g_new0(TiaSelection, 1);
	past->snapshot = tia_snapshot_of_commit(project, later->commit,
						present->snapshot->pytest_arguments, error);
	if (!past->snapshot || !(past->evidence = tia_evidence_of_revision(project, base, error)))
		return FALSE;
	tia_evidence_unseal(past->evidence, past->snapshot);
	tia_evidence_unseal(later, past->snapshot);
	tia_survey_allow(past->snapshot);
	past->impact =
		tia_impact_new(past->evidence->map, &past->snapshot->inputs, project->settings);
	past->plan = tia_impact_plan(past->impact);
	if (past->snapshot->was_stopped)
		return tia_fail(error, "the audit was interrupted");
	/* A run goes on to the tests that what it has left changed can affect. */
	g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(guint));
	tia_impact_confirm(past->impact, later->map, written);
	g_autoptr(GPtrArray) failed = g_ptr_array_new();
	for (guint i = 0; i < later->map->tests->len; i++)
		if (tia_map_test(later->map, i)->status == TIA_TEST_FAILED)
			g_ptr_array_add(failed, (char *)tia_map_test(later->map, i)->id);
	tia_escapes_find(escapes, past, failed, later->map);
	return TRUE;
}

/* The newest first. *cut is the last one, if it is the parent that a shallow clone lacks. */
static GPtrArray *first_parents(const TiaRepo *repo, const char *head, const char **cut)
{
	GPtrArray *commits = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *listing = tia_git_text(
		repo->root, TIA_STRV("rev-list", "--first-parent", "-n", COMMITS_SEARCHED, head),
		NULL);
	g_auto(GStrv) lines = g_strsplit(listing ? listing : head, "\n", -1);
	for (char **line = lines; *line; line++)
		g_ptr_array_add(commits, g_strdup(*line));
	g_auto(GStrv) parents = tia_commit_parents(repo, commits->pdata[commits->len - 1]);
	*cut = NULL;
	if (*parents) {
		g_ptr_array_add(commits, g_strdup(*parents));
		*cut = commits->pdata[commits->len - 1];
	}
	return commits;
}

static gboolean is_due(const TiaNotes *notes, const TiaEvidence *note, const GPtrArray *failed)
{
	return tia_note_time(notes->times, note->commit) > g_get_real_time() - G_TIME_SPAN_DAY ||
	       count_missing(failed, note->map) < failed->len;
}

gboolean tia_escapes_find_past(GArray *escapes, const TiaSelection *present,
			       const GPtrArray *failed, GError **error)
{
	TiaProject *project = present->snapshot->project;
	if (project->repo->sha256)
		return TRUE;
	g_autoptr(TiaNotes) notes = tia_notes_read(project->repo, project->notes_ref, error);
	if (!notes || !tia_notes_times(project->repo, notes, error))
		return FALSE;
	const char *cut;
	g_autoptr(GPtrArray) commits = first_parents(project->repo, present->head, &cut);
	g_autoptr(TiaEvidence) later = NULL;
	for (guint i = 0; i < commits->len; i++) {
		const char *blob = g_hash_table_lookup(notes->blobs, commits->pdata[i]);
		g_autoptr(TiaEvidence) note =
			blob ? tia_evidence_read_note(project, commits->pdata[i], blob, NULL)
			     : NULL;
		if (!note || !note->map)
			continue;
		g_autoptr(GPtrArray) failures = later ? failures_of(later->map) : NULL;
		if (later && count_missing(failures, note->map) &&
		    !judge(escapes, present, later, note->commit, error))
			return FALSE;
		if (!is_due(notes, note, failed))
			return TRUE;
		g_clear_pointer(&later, tia_evidence_free);
		later = g_steal_pointer(&note);
	}
	if (cut && later)
		tia_notice("the history here ends at %.7s, so earlier plans are not judged\n"
			   "hint: 'git fetch --deepen=200' brings more",
			   (const char *)commits->pdata[commits->len - 2]);
	return TRUE;
}
