#include "drift/scratch.h"

#include "base/scratch.h"

#include <glib/gstdio.h>
#include <signal.h>

static TiaScratch *directory;
static struct sigaction former_action;
static volatile sig_atomic_t was_interrupted;

static void on_interrupt(int signal_number G_GNUC_UNUSED)
{
	was_interrupted = TRUE;
}

TiaDriftScratch *tia_drift_scratch_new(gboolean is_unconfined, GError **error)
{
	directory = tia_scratch_new("drift", error);
	if (!directory)
		return NULL;
	struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
	sigaction(SIGINT, &action, &former_action);
	g_autoptr(TiaDriftScratch) scratch = g_new(TiaDriftScratch, 1);
	*scratch = (TiaDriftScratch){directory->path,
				     g_build_filename(directory->path, "writable", NULL), NULL};
	g_mkdir(scratch->writable, 0777);
	if (!is_unconfined &&
	    !(scratch->confinement = tia_drift_confinement_new(scratch->writable, error)))
		return NULL;
	return g_steal_pointer(&scratch);
}

void tia_drift_scratch_free(TiaDriftScratch *scratch)
{
	g_clear_pointer(&directory, tia_scratch_free);
	g_clear_pointer(&scratch->confinement, tia_drift_confinement_free);
	g_free(scratch->writable);
	g_free(scratch);
	sigaction(SIGINT, &former_action, NULL);
	if (was_interrupted)
		(void)raise(SIGINT);
}
