#include "inputs/launcher.h"

#include "base/installation.h"
#include "base/path.h"
#include "base/strings.h"
#include "base/time.h"
#include "git/environment.h"
#include "inputs/container.h"
#include "map/fact.h"
#include "recorder/run.h"

#include <string.h>
#include <sys/stat.h>

#define OTHER_PYTHON                                                                               \
	"pytest's container has other libraries than git tia sees\nhint: run git tia inside it"
#define SEVERAL_PYTHONS                                                                            \
	"tia.command starts pytest in several environments\nhint: have it start one, as 'tox -e "  \
	"NAME' does, and give each its own tia.profile"

/* Any shell sets these, or git tia has. */
static gboolean is_scaffolding(const char *name)
{
	return g_strv_contains(TIA_STRV("GIT_TIA_BYTECODE", "GIT_TIA_ENTRY", "GIT_TIA_JOB",
					"GIT_TIA_REDIRECT", "OLDPWD", "PWD", "SHLVL", "_"),
			       name);
}

/* A path into a temporary checkout stands for one into the user's. */
static json_t *portable(const TiaProject *project, const char *name, const char *value)
{
	g_autoptr(GString) text = g_string_new(value);
	g_autofree char *home = g_canonicalize_filename(tia_data_dir(), NULL);
	g_autofree char *prelude = g_strconcat(home, "/prelude:", NULL);
	if (g_str_equal(name, "PYTHONPATH")) {
		g_string_replace(text, prelude, "", 1);
		g_string_replace(text, home, "", 1);
	}
	if (project->origin)
		g_string_replace(text, project->repo->root, project->origin, 0);
	return tia_json_string(text->str);
}

static json_t *changed_variables(const TiaProject *project, char **given, const json_t *got)
{
	json_t *changes = json_object();
	for (char **entry = given; json_array_size(got) && *entry; entry++) {
		g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
		if (!is_scaffolding(name))
			json_object_set_new(changes, name, json_null());
	}
	for (gsize i = 0; i < json_array_size(got); i++) {
		const char *entry = tia_json_text(json_array_get(got, i));
		g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
		const char *value = entry + strlen(name) + (entry[strlen(name)] == '=');
		const char *before = g_environ_getenv(given, name);
		/* The log cannot hold what is not UTF-8. */
		if (is_scaffolding(name) ||
		    (before && (g_str_equal(before, value) || !g_utf8_validate(before, -1, NULL))))
			json_object_del(changes, name);
		else
			json_object_set_new(changes, name, portable(project, name, value));
	}
	return changes;
}

static char *added_arguments(const TiaProject *project, const TiaLaunchInput *input,
			     const json_t *start, const json_t *changes)
{
	g_autoptr(GPtrArray) known = g_ptr_array_new();
	const char *const *lists[] = {input->arguments, (const char *const *)project->command};
	for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
		for (const char *const *word = lists[i]; *word; word++)
			g_ptr_array_add(known, (char *)*word);
	g_autoptr(GString) added = g_string_new("");
	const json_t *words = json_object_get(start, "arguments");
	for (gsize i = 0; i < json_array_size(words); i++) {
		const char *word = tia_json_text(json_array_get(words, i));
		guint index;
		if (g_ptr_array_find_with_equal_func(known, word, g_str_equal, &index))
			g_ptr_array_remove_index_fast(known, index);
		else
			g_string_append_printf(added, "%s\n", word);
	}
	g_string_append(added, tia_json_text(json_object_get(changes, "PYTEST_ADDOPTS")));
	g_autofree char *dir = g_canonicalize_filename(project->directory, project->repo->root);
	const char *moved_to = tia_json_text(json_object_get(start, "directory"));
	if (!g_str_equal(dir, moved_to))
		g_string_append_printf(added, "\n%s", moved_to);
	return g_strdup(added->str);
}

static gboolean stat_of(const TiaProject *project, const char *key, struct stat *info)
{
	g_autofree char *path = g_canonicalize_filename(key, project->repo->root);
	return stat(path, info) == 0;
}

static void read_log(const TiaProject *project, const TiaLaunchInput *input, const json_t *python,
		     json_t *launcher)
{
	g_autofree char *path = g_strdup_printf("%s/" TIA_LOG_FORMAT, input->dir, TIA_LAUNCHER);
	g_autofree char *text = NULL;
	g_auto(GStrv) lines =
		g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
	json_t *files = json_object();
	json_object_set_new(launcher, "files", files);
	for (char **line = lines; *line; line++) {
		g_autoptr(json_t) record = json_loads(*line, 0, NULL);
		const char *kind = tia_json_text(json_array_get(record, 2));
		g_autofree char *key = tia_container_host_path(
			project, python, tia_json_text(json_array_get(record, 3)));
		gboolean is_file = g_strv_contains(TIA_STRV("list", "probe", "read"), kind);
		struct stat info;
		if (is_file && !json_is_true(json_object_get(files, key)))
			json_object_set_new(files, key, json_boolean(g_str_equal(kind, "list")));
		if (g_str_equal(kind, "variable"))
			json_object_set_new(launcher, "reads_variables", json_true());
		if (g_str_equal(kind, "unseen") && g_str_equal(key, "another pytest"))
			json_object_set_new(launcher, "problem", json_string(SEVERAL_PYTHONS));
		/* No one knows what it saw of a file that has been written since. */
		if (g_str_equal(kind, "checkout") ||
		    (g_str_equal(kind, "inode") &&
		     !tia_container_shares_file(project, python, key)) ||
		    (is_file && stat_of(project, key, &info) && S_ISREG(info.st_mode) &&
		     tia_micros(info.st_ctim) >= input->time))
			json_object_set_new(launcher, "is_fleeting", json_true());
	}
}

json_t *tia_launcher_learn(const TiaProject *project, const TiaLaunchInput *input,
			   const json_t *pythons)
{
	json_t *python = NULL, *launcher = json_object();
	const char *problem = NULL;
	g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	for (gsize i = 0; i < json_array_size(pythons); i++) {
		json_t *each = json_array_get(pythons, i);
		const json_t *start = json_object_get(each, "start");
		g_autoptr(json_t) changes = changed_variables(project, input->environment,
							      json_object_get(start, "variables"));
		g_ptr_array_add(arguments, added_arguments(project, input, start, changes));
		problem = tia_container_shares_python(each) ? problem : OTHER_PYTHON;
		json_object_del(each, "start");
		if (!python) {
			python = each;
			json_object_set(launcher, "variables", changes);
		} else if (!json_equal(each, python) ||
			   !json_equal(changes, json_object_get(launcher, "variables"))) {
			problem = SEVERAL_PYTHONS;
		}
	}
	json_object_set_new(launcher, "sessions", json_integer(arguments->len));
	read_log(project, input, python, launcher);
	if (problem)
		json_object_set_new(launcher, "problem", json_string(problem));
	/* So that earlier evidence does not fit. */
	if (json_object_get(launcher, "problem"))
		g_ptr_array_add(arguments, g_strdup("?"));
	g_ptr_array_sort(arguments, tia_compare_strings);
	g_autofree char *added = g_strjoinv("\n\n", (char **)arguments->pdata);
	if (*added)
		json_object_set_new(json_object_get(launcher, "variables"), TIA_ADDED_ARGUMENTS,
				    portable(project, "", added));
	json_object_set_new(python, "launcher", launcher);
	return json_incref(python);
}

guint tia_launcher_sessions(const json_t *python)
{
	const json_t *count = json_object_get(json_object_get(python, "launcher"), "sessions");
	return MAX(json_integer_value(count), 1);
}

const char *tia_launcher_problem(const json_t *python)
{
	return json_string_value(json_object_get(json_object_get(python, "launcher"), "problem"));
}

json_t *tia_launcher_variables(const json_t *python)
{
	return json_object_get(json_object_get(python, "launcher"), "variables");
}

static TiaDigest stamp_file(const TiaProject *project, const char *key, gboolean is_listed)
{
	struct stat info;
	if (!stat_of(project, key, &info))
		return TIA_DIGEST_ABSENT;
	const gint64 fields[] = {info.st_mode, (gint64)info.st_ino, info.st_size,
				 info.st_ctim.tv_sec, info.st_ctim.tv_nsec};
	return tia_digest_bytes(fields, S_ISREG(info.st_mode) || is_listed ? sizeof fields
									   : sizeof *fields);
}

TiaDigest tia_launcher_stamp(const TiaProject *project, const json_t *python)
{
	const json_t *launcher = json_object_get(python, "launcher");
	if (!launcher || json_object_get(launcher, "is_fleeting"))
		return TIA_DIGEST_UNKNOWN;
	TiaDigest stamp = 0;
	const char *key;
	json_t *is_listed;
	json_object_foreach (json_object_get(launcher, "files"), key, is_listed)
		stamp = tia_digest_mix(stamp, stamp_file(project, key, json_is_true(is_listed)));
	/*
	 * A launcher that the recorder cannot follow may have read variables too, if it sets any.
	 */
	gboolean reads_variables = json_object_get(launcher, "reads_variables") ||
				   json_object_size(json_object_get(launcher, "variables"));
	g_auto(GStrv) environment = tia_test_environment();
	for (char **entry = environment; reads_variables && *entry; entry++) {
		g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
		stamp += is_scaffolding(name) ? 0 : tia_digest_string(*entry);
	}
	return tia_digest_mix(stamp, 0);
}

GStrv tia_launcher_environment(const json_t *python)
{
	GStrv environment = tia_test_environment();
	const char *name;
	json_t *value;
	json_object_foreach (tia_launcher_variables(python), name, value) {
		if (!*name || strchr(name, '='))
			continue;
		environment = json_is_string(value) ? g_environ_setenv(environment, name,
								       tia_json_text(value), TRUE)
						    : g_environ_unsetenv(environment, name);
	}
	return environment;
}
