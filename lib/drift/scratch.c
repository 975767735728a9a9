#include "drift/scratch.h"

#include "repo/scratch.h"

#include <signal.h>

static TiaScratch *directory;
static struct sigaction former_action;
static volatile sig_atomic_t was_interrupted;

static void on_interrupt(int signal_number G_GNUC_UNUSED)
{
	was_interrupted = TRUE;
}

TiaDriftScratch *tia_drift_scratch_new(GError **error)
{
	directory = tia_scratch_new("drift", error);
	if (!directory)
		return NULL;
	struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
	sigaction(SIGINT, &action, &former_action);
	return g_strdup(directory->path);
}

void tia_drift_scratch_free(TiaDriftScratch *scratch)
{
	g_clear_pointer(&directory, tia_scratch_free);
	g_free(scratch);
	sigaction(SIGINT, &former_action, NULL);
	if (was_interrupted)
		(void)raise(SIGINT);
}
