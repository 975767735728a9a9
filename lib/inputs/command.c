#include "inputs/command.h"

#include "base/error.h"
#include "base/installation.h"
#include "git/environment.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#define SIGNALLED 128

static const int stop_signals[] = {SIGHUP, SIGINT, SIGTERM};
static volatile sig_atomic_t running_child;
static volatile sig_atomic_t caught_signal;

/* The terminal signals the command itself, and a second Ctrl-C would cut its clean-up short. */
static void pass_on(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
	caught_signal = number;
	if (running_child && info->si_code == SI_USER)
		kill(running_child, number);
}

static void wait_for(TiaEnding *ending, GPid child)
{
	struct sigaction before[G_N_ELEMENTS(stop_signals)];
	const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO};
	running_child = child;
	for (gsize i = 0; i < G_N_ELEMENTS(stop_signals); i++)
		sigaction(stop_signals[i], &action, &before[i]);
	int status = 0;
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	running_child = 0;
	for (gsize i = 0; i < G_N_ELEMENTS(stop_signals); i++)
		sigaction(stop_signals[i], &before[i], NULL);
	ending->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
	ending->was_stopped = caught_signal != 0;
	ending->was_interrupted = caught_signal || !WIFEXITED(status);
}

GStrv tia_command_environment(void)
{
	GStrv environment = tia_test_environment();
	const char *before = g_environ_getenv(environment, "PYTHONPATH");
	g_autofree char *home = g_canonicalize_filename(tia_data_dir(), NULL);
	g_autofree char *path =
		before && *before ? g_strconcat(before, ":", home, NULL) : g_strdup(home);
	environment = g_environ_unsetenv(environment, "PYTEST_XDIST_WORKER");
	return g_environ_setenv(environment, "PYTHONPATH", path, TRUE);
}

gboolean tia_command_run(const TiaProject *project, const char *plugin,
			 const char *const *arguments, char **environment, int output,
			 TiaEnding *ending, GError **error)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_addv(words, (const char **)project->command);
	g_strv_builder_add_many(words, "-p", plugin, NULL);
	g_strv_builder_addv(words, (const char **)arguments);
	g_auto(GStrv) argv = g_strv_builder_end(words);
	g_autofree char *dir = g_build_filename(project->repo->root, project->directory, NULL);
	GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP |
			    (output < 0 ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
	GPid child;
	g_autoptr(GError) problem = NULL;
	(void)fflush(NULL);
	if (!g_spawn_async_with_fds(dir, argv, environment, flags, NULL, NULL, &child, -1, output,
				    output, &problem))
		return tia_fail(error,
				"cannot run '%s': %s\nhint: install pytest, or set tia.command to "
				"the command that runs it",
				argv[0],
				problem->code == G_SPAWN_ERROR_NOENT ? "no such command"
								     : problem->message);
	wait_for(ending, child);
	return TRUE;
}
