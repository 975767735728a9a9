#ifndef TIA_SHARE_OLD_NOTES_H
#define TIA_SHARE_OLD_NOTES_H

#include "inputs/project.h"

/*
 * Notes of format 1 hold private text, and digests that can be guessed. They are rewritten, and the
 * history that holds them is cut off, before they leave this clone or join its own notes.
 */

/* Whether a commit of the notes `ref`, or any below it, holds such a note. */
gboolean tia_notes_are_old(const TiaRepo *repo, const char *ref, const char *tip);

/* The note of `commit` under `ref` in today's format, or NULL if it is damaged. */
GBytes *tia_rewrite_note(TiaProject *project, const char *ref, const char *commit, GBytes *note);

/* A commit with the notes of `tip`, rewritten if need be. No ref moves. */
char *tia_rewrite_notes(TiaProject *project, const char *ref, const char *tip, GError **error);

/* Does that to all the local refs of notes. */
gboolean tia_rewrite_refs(TiaProject *project, GError **error);

#endif
