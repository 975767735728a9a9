#include "world/options.h"

#include "repo/path.h"

#include <string.h>

enum {
	TAKES_VALUE = 1 << 0,
	MAY_TAKE_VALUE = 1 << 1,
	FILTERS = 1 << 2,
	NARROWS = 1 << 3,
	STOPS = 1 << 4,
	COUNTS = 1 << 5, /* it can change an outcome, as any unknown option may */
	UNKNOWN = COUNTS | MAY_TAKE_VALUE,
};

static const struct {
	const char *names;
	guint traits;
} known[] = {
	{" -l -q -v --cov-append --cov-branch --cov-reset --disable-warnings --ff --failed-first"
	 " --force-short-summary --full-trace --new-first --nf --no-cov --no-cov-on-fail "
	 "--no-header"
	 " --no-summary --pdb --quiet --setup-show --showlocals --verbose --xfail-tb ",
	 0},
	{" -n -r --code-highlight --color --cov-config --cov-context --cov-fail-under --cov-report "
	 "--dist"
	 " --durations --durations-min --html --junit-prefix --junit-xml --junitxml --maxprocesses"
	 " --numprocesses --report-log --show-capture --tb --verbosity ",
	 TAKES_VALUE},
	{" --cov ", MAY_TAKE_VALUE},
	{" -k -m --deselect ", TAKES_VALUE | FILTERS},
	{" --ignore --ignore-glob ", TAKES_VALUE | NARROWS},
	{" --last-failed --lf --stepwise --stepwise-skip --sw --sw-skip ",
	 NARROWS | FILTERS | STOPS},
	{" -h -V --co --collect-only --fixtures --help --markers --setup-only --setup-plan "
	 "--version ",
	 NARROWS | FILTERS | STOPS},
	{" -x --exitfirst ", STOPS},
	{" --maxfail ", TAKES_VALUE | STOPS},
	{" -W -c -o -p --import-mode --override-ini --rootdir ", TAKES_VALUE | COUNTS},
	{" -s --doctest-modules --runxfail --strict-markers ", COUNTS},
};

typedef struct {
	TiaOptions *options;
	const TiaProject *project;
	gboolean is_users; /* a choice of tests in tia.command is the project's, and so counts */
} Reading;

static guint traits_of(const char *name, gsize length)
{
	g_autofree char *word = g_strdup_printf(" %.*s ", (int)length, name);
	for (gsize i = 0; i < G_N_ELEMENTS(known); i++)
		if (strstr(known[i].names, word))
			return known[i].traits;
	return UNKNOWN;
}

static void count(const Reading *reading, const char *word)
{
	reading->options->digest =
		tia_digest_mix(reading->options->digest, tia_digest_string(word));
}

/* Returns whether the option counts. */
static gboolean apply(const Reading *reading, const char *name, guint traits)
{
	TiaOptions *options = reading->options;
	options->may_stop |= (traits & STOPS) != 0;
	if (!reading->is_users)
		return (traits & (COUNTS | FILTERS | NARROWS)) != 0;
	options->filters |= (traits & FILTERS) != 0;
	options->narrows |= (traits & NARROWS) != 0;
	options->splits_files |= (traits & (NARROWS | FILTERS)) == (NARROWS | FILTERS);
	options->has_markers |= g_str_equal(name, "-m");
	return (traits & COUNTS) != 0;
}

/* Reads "--name[=value]" or a run of short options. Returns the traits that bear on the next word.
 */
static guint read_option(const Reading *reading, const char *word)
{
	if (word[1] == '-') {
		gsize length = strcspn(word, "=");
		guint traits = traits_of(word, length);
		gboolean counts = apply(reading, word, traits);
		if (counts)
			count(reading, word);
		return word[length] ? 0 : traits | (counts ? COUNTS : 0);
	}
	for (const char *letter = word + 1; *letter; letter++) {
		const char name[] = {'-', *letter, '\0'};
		guint traits = traits_of(name, 2);
		gboolean counts = apply(reading, name, traits);
		if (counts)
			count(reading, name);
		if (!(traits & (TAKES_VALUE | MAY_TAKE_VALUE)))
			continue;
		if (counts && letter[1])
			count(reading, letter + 1);
		return letter[1] ? 0 : traits | (counts ? COUNTS : 0);
	}
	return 0;
}

/* Returns the word as pytest has to get it. */
static char *read_path(const Reading *reading, const char *word, gboolean is_certain)
{
	const TiaRepo *repo = reading->project->repo;
	const char *names = strstr(word, "::");
	g_autofree char *typed = tia_path_of_test(word);
	g_autofree char *path = tia_repo_relative(repo, typed);
	g_autofree char *absolute = g_build_filename(repo->root, path, NULL);
	gboolean exists = path && g_file_test(absolute, G_FILE_TEST_EXISTS);
	if (!exists && !is_certain)
		return g_strdup(word);
	reading->options->narrows = TRUE;
	reading->options->splits_files |= names != NULL;
	g_ptr_array_add(reading->options->paths, g_strdup(path ? path : word));
	g_autofree char *here = tia_repo_relative(repo, ".");
	gboolean needs_moving = exists && g_strcmp0(here, reading->project->directory) != 0;
	return needs_moving ? g_strconcat(absolute, names, NULL) : g_strdup(word);
}

static void read_words(const Reading *reading, const char *const *words, GPtrArray *passed)
{
	for (guint before = 0; *words; words++) {
		g_autofree char *moved = NULL;
		gboolean is_option = **words == '-' && (*words)[1] && !(before & TAKES_VALUE);
		gboolean is_operand = !(before & (TAKES_VALUE | MAY_TAKE_VALUE));
		if (!is_option && (is_operand ? !reading->is_users : before & COUNTS))
			count(reading, *words);
		if (!is_option && reading->is_users && (is_operand || before == UNKNOWN))
			moved = read_path(reading, *words, is_operand);
		before = is_option ? read_option(reading, *words) : 0;
		if (passed)
			g_ptr_array_add(passed, g_strdup(moved ? moved : *words));
	}
}

/* Which launcher starts pytest shows in the interpreter, unless it sets a variable. */
static const char *const *read_launcher(const Reading *reading)
{
	const char *const *command = (const char *const *)reading->project->command;
	const char *const *word = command;
	while (*word && !g_str_equal(tia_path_name(*word), "pytest"))
		word++;
	if (!*word)
		return command + 1;
	for (; command < word; command++)
		if (strchr(*command, '='))
			count(reading, *command);
	return word + 1;
}

TiaOptions *tia_options_new(const TiaProject *project, const char *const *arguments)
{
	TiaOptions *options = g_new0(TiaOptions, 1);
	options->digest = tia_digest_string(project->directory);
	options->paths = g_ptr_array_new_with_free_func(g_free);
	options->arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	Reading reading = {options, project, FALSE};
	read_words(&reading, read_launcher(&reading), NULL);

	reading.is_users = TRUE;
	const char *added = g_getenv("PYTEST_ADDOPTS");
	g_auto(GStrv) words = NULL;
	if (added && g_shell_parse_argv(added, NULL, &words, NULL))
		read_words(&reading, (const char *const *)words, NULL);
	else if (added && added[strspn(added, " \t\n")])
		count(&reading, added);
	read_words(&reading, arguments, options->arguments);
	return options;
}

void tia_options_free(TiaOptions *options)
{
	g_ptr_array_unref(options->arguments);
	g_ptr_array_unref(options->paths);
	g_free(options);
}
