#include "inputs/interpreter.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "git/environment.h"
#include "inputs/files.h"
#include "inputs/launch.h"
#include "inputs/launcher.h"
#include "inputs/packages.h"

#include <stdlib.h>
#include <string.h>

/* Raise it with any change to what an inventory of packages holds. */
#define INVENTORY_VERSION "3"

static const char *field(const TiaInterpreter *interpreter, const char *name)
{
	return tia_json_text(json_object_get(interpreter->answer, name));
}

static TiaInterpreter *interpreter_new(const TiaProject *project, json_t *answer)
{
	const json_t *path = json_object_get(answer, "path");
	if (!json_is_array(path))
		return NULL;
	TiaInterpreter *interpreter = g_new0(TiaInterpreter, 1);
	interpreter->answer = json_incref(answer);
	interpreter->path = g_ptr_array_new();
	g_autoptr(GPtrArray) own = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	for (gsize i = 0; i < json_array_size(path); i++) {
		const char *dir = tia_json_text(json_array_get(path, i));
		const char *inside =
			strstr(dir, "-packages") ? NULL : tia_path_below(project->repo->root, dir);
		const char *entry = !inside ? dir : *inside ? inside : ".";
		GPtrArray *list = inside ? own : interpreter->path;
		if (!g_ptr_array_find_with_equal_func(list, entry, g_str_equal, NULL))
			g_ptr_array_add(list, (char *)entry);
	}
	interpreter->own_path = g_strjoinv(":", (char **)own->pdata);
	return interpreter;
}

void tia_interpreter_free(TiaInterpreter *interpreter)
{
	json_decref(interpreter->answer);
	json_decref(interpreter->packages);
	g_ptr_array_unref(interpreter->path);
	g_free(interpreter->own_path);
	g_free(interpreter);
}

static TiaDigest stamp_files(const TiaProject *project, const char *const *names)
{
	TiaDigest stamp = 0;
	for (; *names; names++) {
		g_autofree char *dir =
			g_build_filename(project->repo->root, project->directory, NULL);
		g_autofree char *near = g_canonicalize_filename(*names, dir);
		g_autofree char *top = g_canonicalize_filename(*names, project->repo->root);
		if (!g_file_test(near, G_FILE_TEST_IS_DIR))
			stamp = tia_digest_mix(stamp, tia_stat_stamp(near) + tia_stat_stamp(top));
	}
	return stamp;
}

/* A digest of all that decides which Python the command starts, and what that can import. */
static gint64 stamp_of(const TiaProject *project, const TiaInterpreter *interpreter)
{
	TiaDigest launcher = tia_launcher_stamp(project, interpreter->answer);
	if (launcher == TIA_DIGEST_UNKNOWN)
		return g_get_real_time();
	g_autofree char *program = g_find_program_in_path(project->command[0]);
	TiaDigest stamp = tia_digest_mix(tia_stat_stamp(program),
					 tia_stat_stamp(field(interpreter, "executable")));
	stamp = tia_digest_mix(stamp, tia_packages_stamp(interpreter->path));
	stamp = tia_digest_mix(stamp, stamp_files(project, (const char *const *)project->command));
	stamp = tia_digest_mix(
		stamp, stamp_files(project, TIA_STRV(".python-version", "Pipfile.lock", "pdm.lock",
						     "pixi.lock", "poetry.lock", "pyproject.toml",
						     "pytest.ini", "requirements.txt", "setup.cfg",
						     "tox.ini", "uv.lock")));
	g_auto(GStrv) environment = tia_test_environment();
	for (char **entry = environment; *entry; entry++)
		for (const char *const *prefix =
			     TIA_STRV("CONDA_", "HOME=", "PATH=", "POETRY_", "PYENV_", "PYTHON",
				      "UV_", "VIRTUAL_ENV=");
		     *prefix; prefix++)
			stamp += g_str_has_prefix(*entry, *prefix) ? tia_digest_string(*entry) : 0;
	return (gint64)tia_digest_mix(stamp, launcher);
}

static char *cache_key(const TiaProject *project)
{
	g_autofree char *command = g_strjoinv("\n", project->command);
	return g_strjoin("\n", INVENTORY_VERSION, project->repo->root, project->directory, command,
			 NULL);
}

TiaInterpreter *tia_interpreter_recall(TiaProject *project)
{
	g_autofree char *key = cache_key(project);
	g_autoptr(sqlite3_stmt) row = tia_database_query(
		project->database, "SELECT stamp, answer, packages FROM probes WHERE command = ?",
		"t", key);
	if (!tia_database_next(project->database, row))
		return NULL;
	g_autoptr(json_t) answer = json_loads(tia_database_text(row, 1), 0, NULL);
	g_autoptr(TiaInterpreter) interpreter = interpreter_new(project, answer);
	if (!interpreter || stamp_of(project, interpreter) != sqlite3_column_int64(row, 0))
		return NULL;
	interpreter->packages = json_loads(tia_database_text(row, 2), 0, NULL);
	return interpreter->packages ? g_steal_pointer(&interpreter) : NULL;
}

static TiaLaunch *start_briefly(const TiaProject *project, GError **error)
{
	g_autoptr(json_t) job = json_pack("{sb}", "probe", TRUE);
	return tia_launch(project, job, (const char *const[]){NULL}, TRUE, error);
}

static const char *seed_of(const json_t *answer)
{
	return json_string_value(json_object_get(tia_launcher_variables(answer), "PYTHONHASHSEED"));
}

/* A seed that differs from one start to the next is as good as the one that Python would draw. */
static void forget_drawn_seed(TiaProject *project, json_t *answer)
{
	const char *seed = seed_of(answer);
	if (!seed)
		return;
	g_autofree char *key = cache_key(project);
	g_autoptr(sqlite3_stmt) row = tia_database_query(
		project->database, "SELECT answer FROM probes WHERE command = ?", "t", key);
	g_autoptr(json_t) last = tia_database_next(project->database, row)
					 ? json_loads(tia_database_text(row, 0), 0, NULL)
					 : NULL;
	g_clear_pointer(&row, sqlite3_finalize);
	g_autoptr(TiaLaunch) again =
		g_strcmp0(seed_of(last), seed) != 0 ? start_briefly(project, NULL) : NULL;
	if (again && seed_of(again->python) && !g_str_equal(seed_of(again->python), seed))
		json_object_del(tia_launcher_variables(answer), "PYTHONHASHSEED");
}

TiaInterpreter *tia_interpreter_learn(TiaProject *project, json_t *answer)
{
	forget_drawn_seed(project, answer);
	g_autoptr(TiaInterpreter) known = tia_interpreter_recall(project);
	if (known && json_equal(known->answer, answer))
		return g_steal_pointer(&known);
	TiaInterpreter *interpreter = interpreter_new(project, answer);
	if (!interpreter)
		return NULL;
	gint64 stamp = stamp_of(project, interpreter);
	interpreter->packages =
		tia_packages_inventory(interpreter->path, tia_project_home(project));
	/* A temporary checkout is never seen again. */
	if (project->origin)
		return interpreter;
	g_autofree char *key = cache_key(project);
	g_autofree char *answer_text = json_dumps(answer, JSON_COMPACT);
	g_autofree char *packages_text = json_dumps(interpreter->packages, JSON_COMPACT);
	tia_database_run(project->database, "REPLACE INTO probes VALUES (?, ?, ?, ?)", "titt", key,
			 stamp, answer_text, packages_text);
	return interpreter;
}

TiaInterpreter *tia_interpreter_probe(TiaProject *project, GError **error)
{
	TiaInterpreter *interpreter = tia_interpreter_recall(project);
	if (interpreter)
		return interpreter;
	g_autoptr(TiaLaunch) launch = start_briefly(project, error);
	if (launch && !(interpreter = tia_interpreter_learn(project, launch->python)))
		tia_fail(error, "the recorder's description of Python is malformed");
	return interpreter;
}

static TiaDigest observe_site(const TiaInterpreter *interpreter, const char *key)
{
	TiaDigest digest = TIA_DIGEST_ABSENT;
	for (guint i = 0; !digest && i < interpreter->path->len; i++) {
		g_autofree char *file = g_build_filename(interpreter->path->pdata[i], key, NULL);
		digest = tia_observe_disk(file);
	}
	return digest;
}

TiaDigest tia_interpreter_observe(const TiaInterpreter *interpreter, TiaFactKind kind,
				  const char *key)
{
	if (kind == TIA_FACT_PACKAGE)
		return tia_packages_digest(interpreter->packages, key);
	if (kind == TIA_FACT_SITE)
		return observe_site(interpreter, key);
	if (g_str_equal(key, "plugins"))
		return tia_packages_plugins(interpreter->packages);
	return tia_digest_string(g_str_equal(key, "path") ? interpreter->own_path
							  : field(interpreter, key));
}
