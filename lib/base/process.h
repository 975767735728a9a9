#ifndef TIA_BASE_PROCESS_H
#define TIA_BASE_PROCESS_H

/* Other programs. GIO has the like, but loading it takes longer than an idle run may. */

#include <glib.h>

/* What a program has written, and how it has ended. */
typedef struct {
	GString *out;
	GString *err;
	gboolean has_succeeded;
} TiaOutput;

void tia_output_clear(TiaOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TiaOutput, tia_output_clear)

/* Runs a program from PATH to its end. `input` may be NULL. Fails only if it cannot start. */
gboolean tia_process_run(const char *const *argv, const GString *input, TiaOutput *output,
			 GError **error);
/* Waits for a child, and returns whether it has exited with 0. */
gboolean tia_process_wait(GPid child);
/* Whether a child has yet to end. It still has to be waited for. */
gboolean tia_process_is_running(GPid child);

#endif
