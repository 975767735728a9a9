#include "drift/scratch.h"

#include "repo/path.h"

#include <signal.h>
#include <stdlib.h>

static struct sigaction former_action;
static volatile sig_atomic_t was_interrupted;

static void on_interrupt(int signal_number G_GNUC_UNUSED)
{
	was_interrupted = TRUE;
}

TiaDriftScratch *tia_drift_scratch_new(GError **error)
{
	g_autofree char *made = g_dir_make_tmp("git-tia-drift.XXXXXX", error);
	if (!made)
		return NULL;
	struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
	sigaction(SIGINT, &action, &former_action);
	/* Python reports its files by their real paths. */
	char *real = realpath(made, NULL);
	return real ? real : g_steal_pointer(&made);
}

void tia_drift_scratch_free(TiaDriftScratch *scratch)
{
	tia_path_remove_tree(scratch);
	g_free(scratch);
	sigaction(SIGINT, &former_action, NULL);
	if (was_interrupted)
		(void)raise(SIGINT);
}
