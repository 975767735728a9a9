#include "run/read-session.h"

#include "base/path.h"
#include "base/strings.h"
#include "inputs/container.h"
#include "inputs/launcher.h"
#include "inputs/packages.h"
#include "inputs/pytest.h"
#include "inputs/written.h"
#include "run/read-dependencies.h"

#include <stdlib.h>
#include <string.h>

static void depend(TiaReading *reading, TiaFactKind kind, const char *key)
{
	TiaDep dep = tia_read_fact(reading, kind, key);
	g_array_append_val(reading->session, dep);
}

static void depend_on_all(TiaReading *reading, TiaFactKind kind, const char *const *keys)
{
	for (; *keys; keys++)
		depend(reading, kind, *keys);
}

static void add_once(TiaMap *map, GPtrArray *strings, const char *text)
{
	if (!g_ptr_array_find_with_equal_func(strings, text, g_str_equal, NULL))
		g_ptr_array_add(strings, (char *)tia_map_keep(map, text));
}

/* pytest looks for its settings in a directory, then in each one above. */
static void depend_on_settings(TiaReading *reading, const char *start)
{
	g_autofree char *dir = g_strdup(start);
	for (const char *const *name = tia_pytest_files; *name; name++) {
		g_autofree char *path = tia_path_join(dir, *name);
		depend(reading, TIA_FACT_CONFIG, path);
	}
	g_autofree char *parent = tia_path_dir(dir);
	if (*dir)
		depend_on_settings(reading, parent);
}

static void read_configuration(TiaReading *reading, const json_t *record)
{
	depend_on_settings(reading, tia_record_text(record, 1));
	if (*tia_record_text(record, 2))
		depend(reading, TIA_FACT_CONFIG, tia_record_text(record, 2));
	const json_t *patterns = json_array_get(record, 3);
	for (gsize i = 0; i < json_array_size(patterns); i++)
		add_once(reading->map, reading->map->test_patterns, tia_record_text(patterns, i));
}

static void depend_on_loose_file(TiaReading *reading, const char *seen)
{
	g_autofree char *file = tia_container_host_path(
		reading->snapshot->project, reading->snapshot->interpreter->answer, seen);
	const GPtrArray *dirs = reading->snapshot->interpreter->path;
	g_autofree char *real = realpath(file, NULL);
	for (guint i = 0; real && i < dirs->len; i++) {
		const char *key = tia_path_below(dirs->pdata[i], real);
		if (key && *key) {
			depend(reading, TIA_FACT_SITE, key);
			return;
		}
	}
	/* A module that a test made and removed again is no input. */
	if (real && !tia_was_disturbed(reading->snapshot, file, TIA_DIGEST_PRESENT))
		depend(reading, TIA_FACT_READ, file);
}

static void read_package(TiaReading *reading, const char *name, const json_t *files)
{
	const json_t *inventory = reading->snapshot->interpreter->packages;
	add_once(reading->map, reading->map->imported, name);
	/*
	 * The standard library goes with Python's version. It counts here only in case a library of
	 * the same name is installed later.
	 */
	if (json_array_size(files) || !tia_packages_digest(inventory, name))
		depend(reading, TIA_FACT_PACKAGE, name);
	for (gsize i = 0; tia_packages_is_loose(inventory, name) && i < json_array_size(files); i++)
		depend_on_loose_file(reading, tia_record_text(files, i));
	for (gsize i = 0; i < json_array_size(files); i++)
		if (g_str_has_suffix(tia_record_text(files, i), ".so"))
			g_hash_table_add(reading->compiled, g_strdup(name));
	g_autofree char *copy = g_strdup_printf("the installed copy of the project's %s", name);
	if (json_array_size(files) && tia_packages_is_copy(inventory, name))
		depend(reading, TIA_FACT_OPAQUE, copy);
}

static void read_note(const char *type, const json_t *record, gpointer data)
{
	TiaReading *reading = data;
	if (g_str_equal(type, "configuration"))
		read_configuration(reading, record);
	if (g_str_equal(type, "session")) {
		TiaDep dep = tia_dep(TIA_DEP_SET, tia_read_set(reading, json_array_get(record, 1)));
		g_array_append_val(reading->session, dep);
	}
	if (g_str_equal(type, "set-ups")) {
		TiaMap *map = reading->map;
		map->set_ups = tia_map_join(map, map->set_ups,
					    tia_read_set(reading, json_array_get(record, 1)));
		/* The recording has a fact for each table, also for those that no test has named.
		 */
		tia_read_set(reading, json_array_get(record, 2));
	}
	json_t *packages = g_str_equal(type, "outside") ? json_array_get(record, 1) : NULL;
	for (void *each = json_object_iter(packages); each;
	     each = json_object_iter_next(packages, each))
		read_package(reading, json_object_iter_key(each), json_object_iter_value(each));
}

static gboolean holds_tests(const TiaMap *map, const char *path)
{
	guint file = tia_map_find_file(map, path);
	return file != TIA_NO_FILE && tia_map_file(map, file)->flags & TIA_FILE_TESTS;
}

/* A library's module can come before the project's, or before its namespace package. */
static void depend_on_namesakes(TiaReading *reading)
{
	for (guint i = 0; i < reading->map->files->len; i++) {
		const char *module = tia_map_file(reading->map, i)->module;
		g_autofree char *key =
			g_strdup_printf("%.*s" TIA_NAMESAKE, (int)strcspn(module, "."), module);
		if (*module)
			depend(reading, TIA_FACT_PACKAGE, key);
	}
}

/* A script or a file of variables that the command names decides how pytest runs. */
static void depend_on_command(TiaReading *reading)
{
	const TiaProject *project = reading->snapshot->project;
	for (guint i = 0; i < reading->options->files->len; i++) {
		const char *file = reading->options->files->pdata[i];
		const char *path = tia_path_below(project->repo->root, file);
		depend(reading, TIA_FACT_READ, path ? path : file);
	}
	for (char **word = project->command; *word; word++) {
		g_autofree char *dir =
			tia_files_absolute(reading->snapshot->files, project->directory);
		g_autofree char *absolute = g_canonicalize_filename(*word, dir);
		const char *path = tia_path_below(project->repo->root, absolute);
		/* An environment's own scripts go with its distributions. */
		gboolean is_program =
			word == project->command || g_str_equal(tia_path_name(*word), "pytest");
		if (path && g_file_test(absolute, G_FILE_TEST_IS_REGULAR) &&
		    !holds_tests(reading->map, path) &&
		    (!is_program || tia_tree_find(reading->snapshot->tree, path)))
			depend(reading, TIA_FACT_READ, path);
	}
}

void tia_read_session(TiaReading *reading, const char *const *variables)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, reading->logs);
	for (gpointer log; g_hash_table_iter_next(&each, NULL, &log);)
		tia_log_each_note(reading->log = log, read_note, reading);
	depend(reading, TIA_FACT_OPTIONS, "");
	depend(reading, TIA_FACT_SITE, "sitecustomize.py");
	depend_on_command(reading);
	const TiaInterpreter *interpreter = tia_snapshot_interpreter(reading->snapshot);
	if (interpreter && tia_launcher_problem(interpreter->answer)) {
		TiaDep blindness = tia_read_blindness(reading);
		g_array_append_val(reading->session, blindness);
	}
	depend_on_namesakes(reading);
	depend(reading, TIA_FACT_VARIABLE, TIA_ADDED_ARGUMENTS);
	depend_on_settings(reading, reading->snapshot->project->directory);
	depend_on_all(reading, TIA_FACT_PYTHON, TIA_STRV("flags", "path", "plugins", "version"));
	depend_on_all(reading, TIA_FACT_VARIABLE,
		      TIA_STRV("LANG", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MONETARY",
			       "LC_NUMERIC", "LC_TIME", "PYTEST_DISABLE_PLUGIN_AUTOLOAD",
			       "PYTEST_PLUGINS", "PYTHONHASHSEED", "PYTHONUTF8", "PYTHONWARNINGS",
			       "TZ"));
	depend_on_all(reading, TIA_FACT_VARIABLE, variables);
	g_ptr_array_sort(reading->map->imported, tia_compare_strings);
	reading->map->session = tia_map_add_set(reading->map, reading->session);
}
