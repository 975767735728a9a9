#include "inputs/pytest-options.h"

#include "base/path.h"
#include "inputs/pytest.h"

#include <string.h>

/* A file of arguments can name itself. */
#define MAX_FILE_DEPTH 8

typedef struct {
	TiaPytestOptions *options;
	const TiaProject *project;
	gboolean is_users;     /* the words are the user's, and not those of tia.command */
	gboolean is_committed; /* the words are those of .gittia */
	guint depth;	       /* of files of arguments */
} Reading;

/* `traits` are those of the option that a word is, or is the value of. */
static void count(const Reading *reading, const char *word, guint traits)
{
	TiaPytestOptions *options = reading->options;
	if (traits & TIA_OPTION_JUDGES)
		options->verdict = tia_digest_mix(options->verdict, tia_digest_string(word));
	if (traits & TIA_OPTION_CAPTURES)
		options->capture = tia_digest_mix(options->capture, tia_digest_string(word));
	if (traits & TIA_OPTION_COUNTS)
		options->digest = tia_digest_mix(options->digest, tia_digest_string(word));
}

static void count_value(const Reading *reading, const char *word, guint traits)
{
	count(reading, word, traits);
	if (traits & TIA_OPTION_COUNTS && !reading->is_committed)
		g_ptr_array_add(reading->options->values, g_strdup(word));
}

/*
 * Returns the option's traits. In tia.command, a choice of tests is the project's own, and so goes
 * into the digest.
 */
static guint apply(const Reading *reading, const char *name)
{
	TiaPytestOptions *options = reading->options;
	guint traits = tia_pytest_option_traits(name);
	options->may_stop |= (traits & TIA_OPTION_STOPS) != 0;
	if (!reading->is_users)
		return traits |
		       (traits & (TIA_OPTION_FILTERS | TIA_OPTION_NARROWS) ? TIA_OPTION_COUNTS : 0);
	options->filters |= (traits & TIA_OPTION_FILTERS) != 0;
	options->narrows |= (traits & TIA_OPTION_NARROWS) != 0;
	options->splits_files |= (traits & (TIA_OPTION_NARROWS | TIA_OPTION_FILTERS)) ==
				 (TIA_OPTION_NARROWS | TIA_OPTION_FILTERS);
	options->has_markers |= g_str_equal(name, "-m");
	return traits;
}

/* Reads "--name[=value]" or short options. Returns their traits if the next word may be a value. */
static guint read_option(const Reading *reading, const char *word)
{
	if (word[1] == '-') {
		gsize length = strcspn(word, "=");
		g_autofree char *name = g_strndup(word, length);
		guint traits = apply(reading, name);
		count(reading, name, traits);
		if (word[length])
			count_value(reading, word + length + 1, traits);
		return word[length] ? 0 : traits;
	}
	for (const char *letter = word + 1; *letter; letter++) {
		const char name[] = {'-', *letter, '\0'};
		guint traits = apply(reading, name);
		count(reading, name, traits);
		if (!(traits & (TIA_OPTION_TAKES_VALUE | TIA_OPTION_MAY_TAKE_VALUE)))
			continue;
		if (letter[1])
			count_value(reading, letter + 1, traits);
		return letter[1] ? 0 : traits;
	}
	return 0;
}

static char *in_command_directory(const Reading *reading, const char *path)
{
	const TiaProject *project = reading->project;
	g_autofree char *dir = g_build_filename(project->repo->root, project->directory, NULL);
	return g_canonicalize_filename(path, dir);
}

/* Returns the word as pytest has to get it. */
static char *read_path(const Reading *reading, const char *word, gboolean is_certain)
{
	const TiaRepo *repo = reading->project->repo;
	const char *names = strstr(word, "::");
	g_autofree char *typed = tia_path_of_test(word);
	g_autofree char *from_command = in_command_directory(reading, typed);
	g_autofree char *path = tia_repo_relative(repo, reading->depth ? from_command : typed);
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

static guint read_words(const Reading *reading, const char *const *words, guint before,
			GPtrArray *passed);

/* Like argparse, takes each line for a word. If the file cannot be read, pytest has to say so. */
static guint read_file(const Reading *reading, const char *word, guint before)
{
	g_autofree char *path = in_command_directory(reading, word + 1);
	g_autofree char *text = NULL;
	if (reading->depth == MAX_FILE_DEPTH || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(path, &text, NULL, NULL)) {
		count_value(reading, word, TIA_OPTION_COUNTS);
		return 0;
	}
	if (!reading->is_users)
		g_ptr_array_add(reading->options->files, g_strdup(path));
	g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", text, G_REGEX_RAW, 0);
	guint n_lines = g_strv_length(lines);
	if (n_lines && !*lines[n_lines - 1])
		g_clear_pointer(&lines[n_lines - 1], g_free);
	Reading inner = *reading;
	inner.is_committed = FALSE;
	inner.depth++;
	return read_words(&inner, (const char *const *)lines, before, NULL);
}

/* `before` and the result are the traits that bear on the next word. */
static guint read_words(const Reading *reading, const char *const *words, guint before,
			GPtrArray *passed)
{
	for (; *words; words++) {
		g_autofree char *moved = NULL;
		TiaDigest digest = reading->options->digest;
		gboolean is_operand =
			!(before & (TIA_OPTION_TAKES_VALUE | TIA_OPTION_MAY_TAKE_VALUE));
		if (**words == '@') {
			before = read_file(reading, *words, before);
		} else if (**words == '-' && (*words)[1] && !(before & TIA_OPTION_TAKES_VALUE)) {
			before = read_option(reading, *words);
		} else {
			count_value(reading, *words,
				    !is_operand		? before
				    : reading->is_users ? 0
							: TIA_OPTION_COUNTS);
			if (reading->is_users && (is_operand || before == TIA_OPTION_UNKNOWN))
				moved = read_path(reading, *words, is_operand);
			before = 0;
		}
		if (passed)
			g_ptr_array_add(passed, g_strdup(moved ? moved : *words));
		if (passed && reading->options->digest != digest)
			g_ptr_array_add(reading->options->counted,
					g_strdup(moved ? moved : *words));
	}
	return before;
}

/*
 * Returns the words of tia.command after "pytest". Of those before, only NAME=value counts, since
 * any other effect shows in the interpreter.
 */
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
			count_value(reading, *command, TIA_OPTION_COUNTS);
	return word + 1;
}

TiaPytestOptions *tia_pytest_options_new(const TiaProject *project, const char *const *arguments)
{
	TiaPytestOptions *options = g_new0(TiaPytestOptions, 1);
	options->digest = tia_digest_string(project->directory);
	options->paths = g_ptr_array_new_with_free_func(g_free);
	options->arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	options->counted = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	options->values = g_ptr_array_new_with_free_func(g_free);
	options->files = g_ptr_array_new_with_free_func(g_free);
	Reading reading = {options, project, FALSE,
			   !tia_config_has_own_command(project->repo->config), 0};
	read_words(&reading, read_launcher(&reading), 0, NULL);

	reading.is_users = TRUE;
	reading.is_committed = FALSE;
	const char *added = g_getenv("PYTEST_ADDOPTS");
	g_auto(GStrv) words = NULL;
	if (added && g_shell_parse_argv(added, NULL, &words, NULL))
		read_words(&reading, (const char *const *)words, 0, NULL);
	else if (added && added[strspn(added, " \t\n")])
		count_value(&reading, added, TIA_OPTION_COUNTS);
	read_words(&reading, arguments, 0, options->arguments);
	return options;
}

void tia_pytest_options_free(TiaPytestOptions *options)
{
	g_ptr_array_unref(options->arguments);
	g_ptr_array_unref(options->counted);
	g_ptr_array_unref(options->paths);
	g_ptr_array_unref(options->values);
	g_ptr_array_unref(options->files);
	g_free(options);
}
