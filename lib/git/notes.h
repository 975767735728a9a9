#ifndef TIA_GIT_NOTES_H
#define TIA_GIT_NOTES_H

#include "git/note-times.h"
#include "git/repo.h"

/* Ends the message of each commit of notes that is made here. 0.1.0 had none. */
#define TIA_NOTES_TRAILER "Format: 2"

/* One notes ref as it stood when it was read, and the edits to it that are not yet committed. */
typedef struct {
	char *ref;
	char *tip;	     /* its commit; NULL if the ref does not exist */
	GHashTable *blobs;   /* id of an annotated commit -> id of its note */
	char *latest;	     /* id of the note that was written last, or NULL */
	char *times_blob;    /* id of the blob that holds `times`, or NULL */
	TiaNoteTimes *times; /* read on first use */
} TiaNotes;

/* Reads flat and fanned-out trees alike. A missing ref has no notes. */
TiaNotes *tia_notes_read(const TiaRepo *repo, const char *ref, GError **error);
void tia_notes_free(TiaNotes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaNotes, tia_notes_free)

/* Borrowed. The annotated commit nearest to `commit` among it and its ancestors, or NULL. */
const char *tia_notes_of_ancestor(const TiaRepo *repo, const TiaNotes *notes, const char *commit);
/* The same, else the one that was annotated last, which may be absent from the repository. */
const char *tia_notes_nearest(const TiaRepo *repo, const TiaNotes *notes, const char *commit);

/* Borrowed. Edits to it are committed with the notes. */
TiaNoteTimes *tia_notes_times(TiaRepo *repo, TiaNotes *notes, GError **error);

/* The annotated commits, borrowed, the last written first. Call tia_notes_times() before. */
GPtrArray *tia_notes_by_age(const TiaNotes *notes);

/* A commit that has a note. */
typedef struct {
	char *id;
	char *subject; /* NULL if this clone lacks the commit */
} TiaAnnotated;

/* TiaAnnotated pointers: the newest commit first, and those that are absent last. */
GPtrArray *tia_notes_log(const TiaRepo *repo, const TiaNotes *notes, GError **error);

/* Stores `content` as a blob and makes it the note of `commit`. Returns its id, borrowed. */
const char *tia_notes_set(TiaRepo *repo, TiaNotes *notes, const char *commit, GBytes *content,
			  GError **error);

/* The same, but the note keeps the time that it was written. */
const char *tia_notes_replace(TiaRepo *repo, TiaNotes *notes, const char *commit, GBytes *content,
			      GError **error);

/* Returns the id of a new commit of the notes, and moves no ref. */
char *tia_notes_write(TiaRepo *repo, TiaNotes *notes, const char *const *parents,
		      const char *message, GError **error);
/*
 * Commits the notes with the given parents and moves the ref. Fails, changing nothing, if the ref
 * has moved since it was read.
 */
gboolean tia_notes_commit(TiaRepo *repo, TiaNotes *notes, const char *const *parents,
			  const char *message, GError **error);

/* Moves the ref to another commit. This too fails if the ref has moved since it was read. */
gboolean tia_notes_move(const TiaRepo *repo, TiaNotes *notes, const char *tip, GError **error);

/* Makes its changes to freshly read notes, and commits them. */
typedef gboolean (*TiaNotesEdit)(TiaNotes *notes, gpointer data, GError **error);
/* Calls `edit`, and again as long as it fails because another process has moved the ref. */
gboolean tia_notes_edit(const TiaRepo *repo, const char *ref, TiaNotesEdit edit, gpointer data,
			GError **error);

#endif
