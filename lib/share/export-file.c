#include "share/export-file.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/notes.h"
#include "git/objects.h"
#include "map/codec.h"
#include "map/envelope.h"
#include "share/combine.h"
#include "share/old-notes.h"
#include "store/evidence.h"

#include <errno.h>
#include <string.h>

#define LABEL "\ncommit "
#define ID_LENGTH 40
#define LABEL_LENGTH (sizeof LABEL - 1 + ID_LENGTH + 1)
#define MAGIC "git-tia-map "
#define BLOCK (1 << 16)

GBytes *tia_export_file_make(TiaProject *project, const char *revision, GError **error)
{
	g_autofree char *head = revision ? NULL : tia_repo_commit(project->repo, "HEAD", error);
	g_autoptr(TiaEvidence) evidence =
		revision ? tia_evidence_of_revision(project, revision, error)
		: head	 ? tia_evidence_nearest_note(project, head, error)
			 : NULL;
	if (!evidence)
		return NULL;
	if (!evidence->map) {
		tia_fail(error, "%s\nhint: 'git tia record' makes a map",
			 evidence->problem ? evidence->problem : "there is no map to export");
		return NULL;
	}
	g_autoptr(TiaNotes) notes = tia_notes_read(project->repo, project->notes_ref, error);
	const char *blob = notes ? g_hash_table_lookup(notes->blobs, evidence->commit) : NULL;
	if (notes && !blob)
		tia_fail(error, "the note of %.7s has just been removed", evidence->commit);
	g_autoptr(GBytes) stored = blob ? tia_objects_read_blob(project->repo, blob, error) : NULL;
	GBytes *note =
		stored ? tia_rewrite_note(project, project->notes_ref, evidence->commit, stored)
		       : NULL;
	if (stored && !note)
		tia_fail(error, "the note of %.7s has just been damaged", evidence->commit);
	if (!note)
		return NULL;
	g_autofree char *label = g_strconcat(LABEL, evidence->commit, "\n", NULL);
	return g_byte_array_free_to_bytes(
		g_byte_array_append(g_bytes_unref_to_array(note), (guint8 *)label, LABEL_LENGTH));
}

/* Stops early at what cannot be a map, and leaves the complaint to the decoder. */
static GString *read_export_file(FILE *in, const char *name, GError **error)
{
	g_autoptr(GString) content = g_string_new(NULL);
	char block[BLOCK];
	for (gsize count; (count = fread(block, 1, sizeof block, in));) {
		g_string_append_len(content, block, (gssize)count);
		if (!g_str_has_prefix(content->str, MAGIC) ||
		    content->len > TIA_MAP_MAX_BYTES + BLOCK)
			break;
	}
	if (ferror(in))
		tia_fail(error, "cannot read %s: %s", name, g_strerror(errno));
	else if (!content->len)
		tia_fail(error, "%s is empty", name);
	else
		return g_steal_pointer(&content);
	return NULL;
}

static char *take_label(GString *content)
{
	if (content->len < LABEL_LENGTH)
		return NULL;
	const char *label = content->str + content->len - LABEL_LENGTH;
	const char *id = label + strlen(LABEL);
	if (!g_str_has_prefix(label, LABEL) || strspn(id, "0123456789abcdef") != ID_LENGTH)
		return NULL;
	char *commit = g_strndup(id, ID_LENGTH);
	g_string_truncate(content, content->len - LABEL_LENGTH);
	return commit;
}

typedef struct {
	TiaRepo *repo;
	const char *commit;
	GBytes *note;
} Import;

static gboolean add_note(TiaNotes *notes, gpointer data, GError **error)
{
	const Import *import = data;
	const char *blob = g_hash_table_lookup(notes->blobs, import->commit);
	g_autoptr(GBytes) own = NULL;
	if (blob && !(own = tia_objects_read_blob(import->repo, blob, error)))
		return FALSE;
	if (own && g_bytes_equal(own, import->note))
		return TRUE;
	g_autoptr(GBytes) note =
		own ? tia_combine_maps(own, import->note) : g_bytes_ref(import->note);
	return tia_notes_set(import->repo, notes, import->commit, note, error) &&
	       tia_notes_commit(import->repo, notes, TIA_STRV(notes->tip), "Import a map", error);
}

char *tia_export_file_import(TiaProject *project, FILE *in, const char *name, GError **error)
{
	g_autoptr(GString) content = read_export_file(in, name, error);
	if (!content)
		return NULL;
	g_autofree char *commit = take_label(content);
	g_autoptr(GBytes) note = g_bytes_new_static(content->str, content->len);
	g_autoptr(TiaMap) map = tia_map_decode(note, FALSE, error);
	g_autoptr(GBytes) scrubbed =
		map ? tia_rewrite_note(project, project->notes_ref, commit, note) : NULL;
	Import import = {project->repo, commit, scrubbed};
	if (!map)
		g_prefix_error(error, "%s ", name);
	else if (!commit)
		tia_fail(error, "%s does not name its commit\nhint: make it with 'git tia export'",
			 name);
	else if (project->repo->sha256)
		tia_fail(error, "maps cannot be kept in a SHA-256 repository");
	else if (tia_notes_edit(project->repo, project->notes_ref, add_note, &import, error))
		return g_steal_pointer(&commit);
	return NULL;
}
