#ifndef TIA_GIT_NOTE_TIMES_H
#define TIA_GIT_NOTE_TIMES_H

#include "base/json.h"

/*
 * When each note of a ref was written, and which have been pruned. It travels in the notes tree,
 * since a clone may lack the annotated commits and their dates. Times are Unix microseconds.
 */
typedef struct {
	gint64 pruned;	 /* when the ref's history was last cut off; 0 if never */
	gint64 horizon;	 /* notes that were written up to this time were dropped then */
	json_t *written; /* id of an annotated commit -> time */
} TiaNoteTimes;

/* NULL, or anything malformed, gives an empty one. */
TiaNoteTimes *tia_note_times_decode(GBytes *stored);
/* Has only the commits that are keys of `commits`. */
char *tia_note_times_encode(const TiaNoteTimes *times, GHashTable *commits);
void tia_note_times_free(TiaNoteTimes *times);

/* 0 for a note that another tool has written. */
gint64 tia_note_time(const TiaNoteTimes *times, const char *commit);
/* Never moves a note's time back. */
void tia_note_times_advance(TiaNoteTimes *times, const char *commit, gint64 time);

#endif
