#include "command.h"

#include "base/error.h"
#include "report/text.h"
#include "run/saves.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const Syntax syntax = {
	.usage = "watch [-- <pytest argument>...]",
	.passes_arguments = TRUE,
};

static volatile sig_atomic_t child; /* the run that is under way, or 0 */
static volatile sig_atomic_t caught;

static void die_of(int number)
{
	signal(number, SIG_DFL);
	raise(number);
}

/* A run is left to clean up first. The terminal has sent it Ctrl-C already. */
static void stop(int number)
{
	caught = number;
	if (!child)
		die_of(number);
	else if (number != SIGINT)
		kill(child, number);
}

/* Each run is a process of its own, so it starts from the settings and files as they are then. */
static gboolean run_tests(const TiaRepo *repo, char **command, int *status, GError **error)
{
	/* A switch of branch may have removed that directory, or made it anew. */
	g_autofree char *here = g_build_filename(repo->root, repo->prefix, NULL);
	GPid pid;
	if (!g_spawn_async(g_file_test(here, G_FILE_TEST_IS_DIR) ? here : repo->root, command, NULL,
			   G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL,
			   &pid, error))
		return FALSE;
	child = pid;
	while (waitpid(pid, status, 0) < 0 && errno == EINTR)
		continue;
	child = 0;
	if (caught)
		die_of(caught);
	return TRUE;
}

static void print_saves(const GPtrArray *paths)
{
	g_autofree char *others =
		paths->len > 1 ? g_strdup_printf(" and %u more", paths->len - 1) : g_strdup("");
	fputc('\n', stderr);
	tia_print_styled(stderr, TIA_HEADLINE, "tia: saved: %s%s", (const char *)paths->pdata[0],
			 others);
}

static int watch(const TiaRepo *repo, char **command, GError **error)
{
	g_autoptr(TiaSaves) saves = tia_saves_new(repo, error);
	for (int status; saves && run_tests(repo, command, &status, error);) {
		g_autoptr(GPtrArray) early = tia_saves_during_run(saves, error);
		if (!early)
			break;
		if (early->len) {
			print_saves(early);
			continue;
		}
		tia_print_styled(stderr, status ? TIA_BAD : TIA_GOOD,
				 "tia: %s; waiting for a save (Ctrl-C quits)",
				 status ? "failed" : "passed");
		g_autoptr(GPtrArray) paths = tia_saves_await(saves, error);
		if (!paths)
			break;
		print_saves(paths);
	}
	return TIA_EXIT_FATAL;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaRepo) repo = tia_repo_open(error);
	if (!repo)
		return TIA_EXIT_FATAL;
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add_many(words, self ? self : "git-tia", "run", "--prioritize", "--", NULL);
	g_strv_builder_addv(words, (const char **)arguments.passed);
	g_auto(GStrv) command = g_strv_builder_end(words);
	if (chdir(repo->root) < 0) {
		tia_fail(error, "cannot enter '%s': %s", repo->root, g_strerror(errno));
		return TIA_EXIT_FATAL;
	}
	const int signals[] = {SIGHUP, SIGINT, SIGTERM};
	for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaction(signals[i], &(struct sigaction){.sa_handler = stop}, NULL);
	return watch(repo, command, error);
}

const Command cmd_watch = {"run the affected tests on each save", run};
