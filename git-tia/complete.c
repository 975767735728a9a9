#include "complete.h"

#include "base/strings.h"
#include "git/git.h"

#include <stdio.h>
#include <string.h>

static char **typed;
static const char *current;
static int kept; /* how much of the current word is settled, as in "--since=" or "main.." */

void completion_begin(char **words)
{
	guint count = g_strv_length(words);
	typed = words;
	current = count ? g_steal_pointer(&words[count - 1]) : "";
}

gboolean completion_is_wanted(void)
{
	return current != NULL;
}

static void offer(const char *word, const char *description)
{
	if (g_str_has_prefix(word, current + kept))
		printf("%.*s%s\t%s\n", kept, current, word, description);
}

static void offer_all(char **words)
{
	for (; *words; words++)
		if (**words)
			offer(*words, "");
}

static void offer_from_git(const char *const *args)
{
	g_autofree char *listing = tia_git_text(".", args, NULL);
	g_auto(GStrv) names = g_strsplit(listing ? listing : "", "\n", -1);
	offer_all(names);
}

/* Goes by the <placeholders> in a usage text. */
static void offer_values(const char *placeholders)
{
	if (g_regex_match_simple("<(rev|commit|range)>", placeholders, 0, 0)) {
		const char *dots = g_strrstr(current + kept, "..");
		kept = dots ? (int)(dots + 2 - current) : kept;
		offer("HEAD", "");
		offer_from_git(TIA_STRV("for-each-ref", "--format=%(refname:short)", "refs/heads",
					"refs/remotes", "refs/tags"));
	} else if (strstr(placeholders, "<remote>")) {
		offer_from_git(TIA_STRV("remote"));
	}
}

/* A description such as "text, list or json" gives the choices, also after "by" or a colon. */
static void offer_option_values(const GOptionEntry *option)
{
	g_auto(GStrv) parts = g_regex_split_simple("(?:^|: | by )((?:\\w+, )*\\w+ or \\w+)$",
						   option->description, 0, 0);
	if (*option->arg_description != '<') {
		offer(option->arg_description, "");
	} else if (g_strv_length(parts) > 1) {
		g_auto(GStrv) choices = g_regex_split_simple(", | or ", parts[1], 0, 0);
		offer_all(choices);
	} else {
		offer_values(option->arg_description);
	}
}

/* The option with a value that the start of `word` names, up to any "=". */
static const GOptionEntry *find_option(const GPtrArray *options, const char *word)
{
	g_autofree char *name = g_strndup(word, strcspn(word, "="));
	for (guint i = 0; i < options->len; i++) {
		const GOptionEntry *option = options->pdata[i];
		const char short_form[] = {'-', option->short_name, '\0'};
		if (option->arg_description &&
		    (g_str_has_prefix(name, "--")
			     ? g_str_equal(name + 2, option->long_name)
			     : option->short_name && g_str_equal(name, short_form)))
			return option;
	}
	return NULL;
}

static void offer_options(const GPtrArray *options)
{
	for (guint i = 0; i < options->len; i++) {
		const GOptionEntry *option = options->pdata[i];
		g_autofree char *word = g_strconcat("--", option->long_name, NULL);
		offer(word, option->description);
	}
}

static char *without(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
	return g_regex_replace_literal(regex, text, -1, 0, "", 0, NULL);
}

/* The words that one form of a usage text spells out: "ci", "init", "github | gitlab". */
static GStrv fixed_words(const char *form)
{
	g_autofree char *required = without(" (\\[(?:[^][]|(?1))*\\])\\.*", form);
	g_autofree char *words = without("[()]|<.*>", required);
	return g_regex_split_simple("(?<!\\|) (?!\\|)", g_strstrip(words), 0, 0);
}

/* Returns whether the form has a fixed word to follow the operands. */
static gboolean offer_fixed_words(const char *form, const GPtrArray *operands)
{
	g_auto(GStrv) slots = fixed_words(form);
	for (guint i = 0; slots[i]; i++) {
		g_auto(GStrv) choices = g_strsplit_set(slots[i], "| ", -1);
		if (i == operands->len) {
			offer_all(choices);
			return TRUE;
		}
		if (!g_strv_contains((const char *const *)choices, operands->pdata[i]))
			break;
	}
	return FALSE;
}

static void offer_operands(const Syntax *syntax, const GPtrArray *operands,
			   const GPtrArray *options)
{
	g_auto(GStrv) forms = g_regex_split_simple("\\n +or: git tia ", syntax->usage, 0, 0);
	gboolean is_fixed = FALSE;
	for (char **form = forms; *form; form++)
		is_fixed |= offer_fixed_words(*form, operands);
	if (is_fixed)
		return;
	g_autofree char *without_options = without("--\\S+ <\\w+>", syntax->usage);
	if (syntax->max_operands)
		offer_values(without_options);
	else
		offer_options(options);
}

void complete_commands(const NamedCommand *commands)
{
	for (; commands->name; commands++)
		offer(commands->name, commands->command->summary);
}

void complete_arguments(const Syntax *syntax)
{
	g_autoptr(GPtrArray) options = syntax_options(syntax);
	g_autoptr(GPtrArray) operands = g_ptr_array_new();
	const GOptionEntry *waiting = NULL;
	for (char **word = typed; *word; word++) {
		if (g_str_equal(*word, "--"))
			return;
		if (!waiting && **word != '-')
			g_ptr_array_add(operands, *word);
		waiting = waiting || strchr(*word, '=') ? NULL : find_option(options, *word);
	}
	if (!waiting && strchr(current, '=') && (waiting = find_option(options, current)))
		kept = (int)strcspn(current, "=") + 1;

	if (waiting)
		offer_option_values(waiting);
	else if (*current == '-')
		offer_options(options);
	else
		offer_operands(syntax, operands, options);
}
