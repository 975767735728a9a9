/*
 * A map has only digests. Those of the interpreter and the locale are plain, and the values are
 * few, so what they were is found by trying.
 */

#include "report/environment.h"

#include "base/path.h"
#include "base/strings.h"
#include "inputs/packages.h"
#include "inputs/variables.h"
#include "report/text.h"

#include <string.h>

#define FIRST_MINOR 10
#define LAST_MINOR 20
#define LAST_MICRO 40
#define LIBRARIES_SHOWN 6
#define PLUGIN_SUFFIX ":pytest"

typedef struct {
	FILE *out;
	TiaSnapshot *snapshot;
	const GPtrArray *session; /* its facts */
	guint count;		  /* of the differences printed */
} Comparison;

/* `remedy` may be NULL. */
static void print(Comparison *comparison, const char *difference, const char *remedy)
{
	tia_print_line(comparison->out, "%-10s%s",
		       comparison->count++ ? "" : "differs:", difference);
	if (remedy)
		tia_print_styled(comparison->out, TIA_HINT, "%12shint: %s", "", remedy);
}

static void print_values(Comparison *comparison, const char *what, const char *there,
			 const char *here, const char *remedy)
{
	g_autofree char *text = g_strdup_printf("%s: %s in the map, %s here", what, there, here);
	print(comparison, text, remedy);
}

static const char *answer(const Comparison *comparison, const char *key)
{
	return tia_json_text(json_object_get(comparison->snapshot->interpreter->answer, key));
}

static const char *guess(TiaDigest digest, const char *const *candidates)
{
	while (*candidates && tia_digest_string(*candidates) != digest)
		candidates++;
	return *candidates;
}

/* The recorder describes an interpreter as "cpython linux 3 13 2 x86_64". */
enum {
	IMPLEMENTATION,
	SYSTEM,
	MAJOR,
	MINOR,
	MICRO,
	MACHINE,
	N_WORDS
};

static GStrv guess_release(TiaDigest digest, const char *system, const char *machine)
{
	for (int minor = FIRST_MINOR; minor <= LAST_MINOR; minor++)
		for (int micro = 0; micro <= LAST_MICRO; micro++) {
			g_autofree char *text = g_strdup_printf("cpython %s 3 %d %d %s", system,
								minor, micro, machine);
			if (tia_digest_string(text) == digest)
				return g_strsplit(text, " ", N_WORDS);
		}
	return NULL;
}

static GStrv guess_interpreter(TiaDigest digest, char *const *here)
{
	GStrv words = NULL;
	for (const char *const *system = TIA_STRV(here[SYSTEM], "linux", "darwin"); *system;
	     system++)
		for (const char *const *machine = TIA_STRV(here[MACHINE], "x86_64", "aarch64",
							   "arm64", "i686", "ppc64le", "s390x");
		     *machine && !words; machine++)
			words = guess_release(digest, *system, *machine);
	return words;
}

static char *release_of(char *const *words)
{
	return g_strdup_printf("%s %s.%s.%s", words[IMPLEMENTATION], words[MAJOR], words[MINOR],
			       words[MICRO]);
}

static void compare_interpreter(Comparison *comparison, const TiaFact *fact)
{
	g_auto(GStrv) here = g_strsplit(answer(comparison, "version"), " ", N_WORDS);
	g_auto(GStrv) there =
		g_strv_length(here) == N_WORDS ? guess_interpreter(fact->value, here) : NULL;
	if (!there) {
		print(comparison, "Python: the map is from another kind of Python or of system",
		      NULL);
		return;
	}
	g_autofree char *release_there = release_of(there);
	g_autofree char *release_here = release_of(here);
	g_autofree char *remedy =
		g_strdup_printf("use that one, and pin it for all with %s in .python-version",
				strchr(release_there, ' ') + 1);
	if (!g_str_equal(release_there, release_here))
		print_values(comparison, "Python", release_there, release_here, remedy);
	g_autofree char *system_there = g_strjoin(" on ", there[SYSTEM], there[MACHINE], NULL);
	g_autofree char *system_here = g_strjoin(" on ", here[SYSTEM], here[MACHINE], NULL);
	if (!g_str_equal(system_there, system_here))
		print_values(
			comparison, "the system", system_there, system_here,
			"have CI record on this kind of system too, under its own tia.profile");
}

static void compare_flags(Comparison *comparison, const TiaFact *fact)
{
	const char *const *plain =
		TIA_STRV("(0, False, 0, -1, 0, [])", "(0, False, 0, 4300, 0, [])",
			 "(0, False, 0, None, 0, [])");
	print_values(comparison, "Python's flags", guess(fact->value, plain) ? "none" : "some",
		     g_strv_contains(plain, answer(comparison, "flags")) ? "none"
		     : guess(fact->value, plain)			 ? "some"
									 : "others",
		     "look for -O, -b, -W and -X, or PYTHONOPTIMIZE, PYTHONDEVMODE and "
		     "PYTHONWARNINGS");
}

static void compare_path(Comparison *comparison, const TiaFact *fact)
{
	const char *there = guess(fact->value, TIA_STRV("", ".", "src", ".:src", "src:."));
	const char *here = comparison->snapshot->interpreter->own_path;
	print_values(comparison, "the project's directories on sys.path",
		     !there   ? "others"
		     : *there ? there
			      : "none",
		     *here ? here : "none",
		     "install the project and start pytest in the same way; see tia.command");
}

static gboolean has_plugin(const Comparison *comparison, const char *module)
{
	g_autofree char *key = g_strconcat(module, PLUGIN_SUFFIX, NULL);
	for (guint i = 0; i < comparison->session->len; i++) {
		const TiaFact *fact = comparison->session->pdata[i];
		if (fact->kind == TIA_FACT_NAMED && g_str_equal(fact->key, key))
			return TRUE;
	}
	return FALSE;
}

/* Prints the distribution if it brings plugins, none of which the map's pytest has loaded. */
static void compare_entry_points(Comparison *comparison, const char *dir, const char *entry)
{
	g_autofree char *path = g_build_filename(dir, entry, "entry_points.txt", NULL);
	g_autoptr(GKeyFile) points = g_key_file_new();
	g_auto(GStrv) names = g_key_file_load_from_file(points, path, 0, NULL)
				      ? g_key_file_get_keys(points, "pytest11", NULL, NULL)
				      : NULL;
	gboolean is_new = names && *names && !g_str_has_prefix(entry, "git_tia-");
	for (char **name = names; is_new && *name; name++) {
		g_autofree char *module = g_key_file_get_value(points, "pytest11", *name, NULL);
		module[strcspn(module, ".: ")] = '\0';
		is_new = !has_plugin(comparison, module);
	}
	g_autofree char *text = g_strdup_printf(
		"pytest's plugins: %.*s is installed here, and was not loaded for the map",
		(int)strcspn(entry, "-."), entry);
	if (is_new)
		print(comparison, text, "remove it, or add it to the project's dependencies");
}

static void compare_plugins(Comparison *comparison)
{
	const TiaInterpreter *interpreter = comparison->snapshot->interpreter;
	guint before = comparison->count;
	for (guint i = 0; i < interpreter->path->len; i++) {
		g_autoptr(GDir) listing = g_dir_open(interpreter->path->pdata[i], 0, NULL);
		for (const char *entry; listing && (entry = g_dir_read_name(listing));)
			if (g_str_has_suffix(entry, "-info"))
				compare_entry_points(comparison, interpreter->path->pdata[i],
						     entry);
	}
	/* One that is missing here is named among the libraries. */
	if (comparison->count == before)
		print(comparison, "pytest's plugins: the map has others",
		      "install the project's dependencies from its lock file");
}

static void compare_variable(Comparison *comparison, const TiaFact *fact)
{
	const char *name = fact->key;
	const char *here = g_environ_getenv(comparison->snapshot->environment, name);
	const char *there = guess(fact->value, TIA_STRV("C.UTF-8", "C.utf8", "en_US.UTF-8", "C",
							"POSIX", "UTC", "Etc/UTC", "0", "1"));
	gboolean was_unset = fact->value == TIA_DIGEST_ABSENT;
	g_autofree char *remedy =
		was_unset ? g_strdup_printf("unset it, as in 'env -u %s git tia run'", name)
		: there	  ? g_strdup_printf("set it so, as in 'env %s=%s git tia run'", name, there)
			  : g_strdup("give it the value that it had there");
	print_values(comparison, name,
		     was_unset ? "unset"
		     : there   ? there
		     : here    ? "another value"
			       : "set",
		     !here			    ? "unset"
		     : tia_variable_is_public(name) ? here
						    : "set",
		     remedy);
}

static void compare_fact(Comparison *comparison, const TiaFact *fact, TiaDigest now)
{
	const char *key = fact->kind == TIA_FACT_PYTHON ? fact->key : "";
	g_autofree char *change = tia_fact_describe_change(fact, now);
	if (fact->flags & (TIA_FACT_WITHHELD | TIA_FACT_PRIVATE_KEY))
		print(comparison, change, NULL);
	else if (g_str_equal(key, "version"))
		compare_interpreter(comparison, fact);
	else if (g_str_equal(key, "flags"))
		compare_flags(comparison, fact);
	else if (g_str_equal(key, "path"))
		compare_path(comparison, fact);
	else if (g_str_equal(key, "plugins"))
		compare_plugins(comparison);
	else if (fact->kind == TIA_FACT_VARIABLE && g_regex_match_simple("^\\w+$", fact->key, 0, 0))
		compare_variable(comparison, fact);
	else
		print(comparison, change,
		      fact->kind == TIA_FACT_OPTIONS
			      ? "give pytest the same ones, or keep them in its addopts"
			      : NULL);
}

static void add_library(GString *list, const Comparison *comparison, const TiaFact *fact,
			TiaDigest now)
{
	const json_t *owners =
		tia_packages_owners(comparison->snapshot->interpreter->packages, fact->key);
	const char *owner = tia_path_name(tia_json_text(json_array_get(owners, 0)));
	const char *suffix = strrchr(owner, '.');
	g_string_append_printf(list, "%s%s", list->len ? ", " : "", fact->key);
	if (now == TIA_DIGEST_ABSENT || fact->value == TIA_DIGEST_ABSENT)
		g_string_append(list, now ? " (only here)" : " (missing here)");
	else if (suffix)
		g_string_append_printf(list, " (%.*s here)", (int)(suffix - owner), owner);
}

void tia_report_environment(FILE *out, const TiaMap *map, TiaSnapshot *snapshot)
{
	g_autoptr(GPtrArray) session = tia_map_facts(map, map->session);
	Comparison comparison = {out, snapshot, session, 0};
	g_autoptr(GString) libraries = g_string_new(NULL);
	guint n_libraries = 0;
	for (guint i = 0; i < session->len && tia_snapshot_interpreter(snapshot); i++) {
		const TiaFact *fact = session->pdata[i];
		if (!tia_fact_is_environment(fact))
			continue;
		TiaDigest now = tia_snapshot_observe(snapshot, fact->kind, fact->key);
		if (tia_fact_holds(fact, now))
			continue;
		if (fact->kind != TIA_FACT_PACKAGE || tia_token_find(fact->key) ||
		    g_str_has_suffix(fact->key, TIA_NAMESAKE))
			compare_fact(&comparison, fact, now);
		else if (n_libraries++ < LIBRARIES_SHOWN)
			add_library(libraries, &comparison, fact, now);
	}
	gboolean voids_all = comparison.count > 0;
	if (n_libraries > LIBRARIES_SHOWN)
		g_string_append_printf(libraries, " and %u more", n_libraries - LIBRARIES_SHOWN);
	if (n_libraries)
		print(&comparison, g_string_prepend(libraries, "libraries: ")->str,
		      "install the releases that the map has, as from a lock file");
	if (voids_all && !snapshot->project->settings->warn_environment)
		tia_print_styled(out, TIA_HINT,
				 "%10shint: or run all tests once, for a map of your own; or trust "
				 "this one with tia.environment=warn",
				 "");
}
