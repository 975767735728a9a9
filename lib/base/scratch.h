#ifndef TIA_BASE_SCRATCH_H
#define TIA_BASE_SCRATCH_H

#include <glib.h>

/* A private directory under TMPDIR. If its process is killed, a later one removes it. */
typedef struct {
	char *path; /* with symbolic links resolved, as Python and git report it */
	int lock;   /* on the directory itself, while it is in use */
} TiaScratch;

/* `purpose` is a word for its name. Sweeps first. */
TiaScratch *tia_scratch_new(const char *purpose, GError **error);
/* Removes it, with all that it holds. */
void tia_scratch_free(TiaScratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaScratch, tia_scratch_free)

/* Whether `path` names such a directory that is gone, or was abandoned and has now been removed. */
gboolean tia_scratch_reclaim(const char *path);
/* Removes all that this user's killed processes have left under TMPDIR. */
void tia_scratch_sweep(void);

#endif
