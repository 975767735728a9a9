#include "coverage/notes.h"

#include "base/error.h"
#include "base/strings.h"
#include "coverage/codec.h"
#include "coverage/seal.h"
#include "git/git.h"
#include "git/notes.h"
#include "git/objects.h"
#include "store/evidence.h"

#include <string.h>

#define TREND_COMMITS_SEARCHED "--max-count=20000"

static TiaNotes *read_notes(const TiaProject *project, GError **error)
{
	g_autofree char *ref = g_strconcat("refs/notes/tia-coverage/", project->profile, NULL);
	return tia_notes_read(project->repo, ref, error);
}

/* A later change is traced from the content that was measured, so git has to have that. */
static void keep_edited_content(const TiaRepo *repo, const TiaCoverage *coverage)
{
	g_autoptr(GString) request = g_string_new(NULL);
	TIA_EACH_NODE (node, coverage->edits) {
		g_autofree char *escaped = g_strescape(g_tree_node_key(node), NULL);
		if (tia_coverage_find(coverage, g_tree_node_key(node)))
			g_string_append_printf(request, "\"%s\"\n", escaped);
	}
	GString *ids = request->len
			       ? tia_git(repo->root, TIA_STRV("hash-object", "-w", "--stdin-paths"),
					 request, NULL)
			       : NULL;
	if (ids)
		g_string_free(ids, TRUE);
}

/* Leaves the coverage as this clone will read it back. */
static GBytes *encode_sealed(TiaProject *project, TiaCoverage *coverage, GError **error)
{
	g_autoptr(TiaSnapshot) snapshot =
		tia_coverage_count_tests(coverage)
			? tia_snapshot_of_commit(project, coverage->commit, NULL, NULL)
			: NULL;
	g_autoptr(TiaEvidence) evidence =
		snapshot ? tia_evidence_best(snapshot, coverage->commit, NULL) : NULL;
	tia_coverage_seal(coverage, project, evidence ? evidence->map : NULL);
	GBytes *note = tia_coverage_encode(coverage, error);
	tia_coverage_unseal(coverage, project);
	return note;
}

gboolean tia_coverage_store(TiaProject *project, TiaCoverage *coverage, GError **error)
{
	TiaRepo *repo = project->repo;
	if (repo->sha256)
		return tia_fail(error, "cannot store notes in a SHA-256 repository\n"
				       "hint: 'git tia coverage check' reads reports without them");
	coverage->time = g_get_real_time();
	g_autoptr(GBytes) note = encode_sealed(project, coverage, error);
	g_autoptr(TiaNotes) notes = note ? read_notes(project, error) : NULL;
	if (!notes || !tia_notes_set(repo, notes, coverage->commit, note, error))
		return FALSE;
	if (tia_coverage_count_tests(coverage))
		keep_edited_content(repo, coverage);
	g_autofree char *message = g_strdup_printf("Add the coverage of %.7s", coverage->commit);
	coverage->is_stored = tia_notes_commit(repo, notes, TIA_STRV(notes->tip), message, error);
	return coverage->is_stored;
}

static TiaCoverage *read_note(TiaProject *project, const TiaNotes *notes, const char *commit)
{
	const char *blob = commit ? g_hash_table_lookup(notes->blobs, commit) : NULL;
	if (!blob)
		return NULL;
	g_autoptr(GError) problem = NULL;
	g_autoptr(GBytes) note = tia_objects_read_blob(project->repo, blob, &problem);
	TiaCoverage *coverage = note ? tia_coverage_decode(note, &problem) : NULL;
	if (!coverage) {
		tia_notice("the coverage note of %.7s %s%s", commit,
			   note ? "" : "is missing: ", problem->message);
		return NULL;
	}
	coverage->commit = g_strdup(commit);
	coverage->is_stored = TRUE;
	tia_coverage_unseal(coverage, project);
	return coverage;
}

TiaCoverage *tia_coverage_of_commit(TiaProject *project, const char *commit)
{
	g_autoptr(TiaNotes) notes = read_notes(project, NULL);
	return notes ? read_note(project, notes, commit) : NULL;
}

TiaCoverage *tia_coverage_nearest(TiaProject *project, const char *commit)
{
	g_autoptr(TiaNotes) notes = read_notes(project, NULL);
	return notes ? read_note(project, notes, tia_notes_nearest(project->repo, notes, commit))
		     : NULL;
}

GArray *tia_coverage_trend(TiaProject *project, const char *commit, guint limit)
{
	GArray *trend = g_array_new(FALSE, FALSE, sizeof(TiaTrendPoint));
	g_autoptr(TiaNotes) notes = read_notes(project, NULL);
	if (!notes || !notes->tip)
		return trend;
	g_autofree char *history = tia_git_text(
		project->repo->root,
		TIA_STRV("rev-list", "--timestamp", TREND_COMMITS_SEARCHED, commit, "--"), NULL);
	g_auto(GStrv) lines = g_strsplit(history ? history : "", "\n", -1);
	for (char **line = lines; *line && trend->len < limit; line++) {
		char *id;
		TiaTrendPoint point = {.time = g_ascii_strtoll(*line, &id, 10)};
		g_strlcpy(point.commit, g_strchug(id), sizeof(point.commit));
		const char *blob = g_hash_table_lookup(notes->blobs, point.commit);
		g_autoptr(GBytes) note =
			blob ? tia_objects_read_blob(project->repo, blob, NULL) : NULL;
		if (note && tia_coverage_decode_totals(note, &point.totals, &point.has_edits))
			g_array_prepend_val(trend, point);
	}
	return trend;
}
