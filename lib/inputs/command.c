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

char *tia_command_bytecode(const TiaProject *project)
{
	const char *chosen = g_getenv("GIT_TIA_BYTECODE");
	return chosen ? g_strdup(chosen)
		      : g_build_filename(tia_database_dir(project->database), "bytecode", NULL);
}

/* git_tia/entry.py reads it. */
static gboolean write_entry(const TiaProject *project, const char *dir, const char *plugin,
			    const char *const *arguments, GError **error)
{
	g_autofree char *bytecode = tia_command_bytecode(project);
	g_autoptr(GString) words = g_string_new(NULL);
	g_string_append_printf(words, "%s%c%s%c", plugin, '\0', bytecode, '\0');
	for (; *arguments; arguments++)
		g_string_append_c(g_string_append(words, *arguments), '\0');
	g_autofree char *path = g_build_filename(dir, "entry", NULL);
	g_autoptr(GError) problem = NULL;
	return g_file_set_contents_full(path, words->str, (gssize)words->len,
					G_FILE_SET_CONTENTS_NONE, 0600, &problem) ||
	       tia_fail(error, "cannot write '%s': %s", path, problem->message);
}

GStrv tia_command_prepare(const TiaProject *project, const char *dir, const char *plugin,
			  const char *const *arguments, GError **error)
{
	if (!write_entry(project, dir, plugin, arguments, error))
		return NULL;
	GStrv environment = tia_test_environment();
	const char *before = g_environ_getenv(environment, "PYTHONPATH");
	g_autofree char *home = g_canonicalize_filename(tia_data_dir(), NULL);
	g_autofree char *path = g_strdup_printf("%s/prelude:%s%s%s", home, before ? before : "",
						before && *before ? ":" : "", home);
	environment = g_environ_unsetenv(environment, "PYTEST_XDIST_WORKER");
	environment = g_environ_setenv(environment, "GIT_TIA_ENTRY", dir, TRUE);
	return g_environ_setenv(environment, "PYTHONPATH", path, TRUE);
}

gboolean tia_command_run(const TiaProject *project, char **environment, int output,
			 TiaEnding *ending, GError **error)
{
	char **argv = project->command;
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
