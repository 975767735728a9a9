#include "coverage/ask.h"

#include "base/installation.h"
#include "base/path.h"
#include "base/process.h"
#include "base/strings.h"
#include "inputs/pytest.h"
#include "static/tool-settings.h"

static char *last_config_option(char *const *words)
{
	g_auto(GStrv) values = tia_pytest_option_values(words, "--cov-config");
	return *values ? g_strdup(values[g_strv_length(values) - 1]) : NULL;
}

/* The file that pytest-cov or coverage.py is told to read, or NULL. */
static char *chosen_file(TiaSnapshot *snapshot)
{
	char *chosen = last_config_option(snapshot->project->command);
	g_autoptr(json_t) settings = chosen ? NULL : tia_tool_settings_read(snapshot);
	json_t *section = NULL;
	for (const TiaPytestPlace *place = tia_pytest_places; place->file && !section; place++)
		section = tia_json_at(
			tia_tool_settings_file(settings, snapshot->project->directory, place->file),
			place->section);
	g_auto(GStrv) addopts = tia_json_words(json_object_get(section, "addopts"));
	chosen = chosen ? chosen : last_config_option(addopts);
	return chosen ? chosen : g_strdup(g_getenv("COVERAGE_RCFILE"));
}

static gboolean add_file(json_t *files, TiaSnapshot *snapshot, const char *name)
{
	g_autofree char *path = tia_tool_settings_path(snapshot->project->directory, name);
	g_autoptr(GBytes) content = tia_files_read(snapshot->files, path ? path : name);
	if (!content)
		return FALSE;
	gsize size;
	const char *text = g_bytes_get_data(content, &size);
	json_object_set_new(files, tia_path_name(name), json_stringn(size ? text : "", size));
	return TRUE;
}

static GString *question_for(TiaSnapshot *snapshot)
{
	const TiaProject *project = snapshot->project;
	json_t *files = json_object();
	for (const char *const *name = TIA_STRV(".coveragerc", ".coveragerc.toml", "setup.cfg",
						"tox.ini", "pyproject.toml");
	     *name; name++)
		add_file(files, snapshot, *name);
	g_autofree char *chosen = chosen_file(snapshot);
	gboolean is_chosen = chosen && *chosen && add_file(files, snapshot, chosen);
	json_t *paths = json_array();
	for (guint i = 0; i < snapshot->tree->entries->len; i++) {
		const char *path = tia_tree_at(snapshot->tree, i)->path;
		const char *below = tia_path_below(project->directory, path);
		json_array_append_new(paths, tia_json_string(below ? below : path));
	}
	g_autofree char *directory = tia_files_absolute(snapshot->files, project->directory);
	g_autoptr(json_t) question = json_pack(
		"{so so so so*}", "directory", tia_json_string(directory), "files", files, "paths",
		paths, "chosen", is_chosen ? tia_json_string(tia_path_name(chosen)) : NULL);
	g_autofree char *text = json_dumps(question, JSON_COMPACT);
	return g_string_new(text);
}

static json_t *ask(const char *python, const GString *question, guint version)
{
	g_autofree char *script = g_build_filename(tia_data_dir(), "coverage_settings.py", NULL);
	g_auto(TiaOutput) output = {0};
	g_autoptr(json_t) answer =
		*python && tia_process_run(TIA_STRV(python, "-B", script), question, &output, NULL)
			? json_loads(output.out->str, 0, NULL)
			: NULL;
	return !version || json_integer_value(json_object_get(answer, "version")) == version
		       ? g_steal_pointer(&answer)
		       : NULL;
}

static const char *executable_of(const TiaInterpreter *interpreter)
{
	return interpreter ? tia_json_text(json_object_get(interpreter->answer, "executable")) : "";
}

json_t *tia_ask_coverage_py(TiaSnapshot *snapshot, guint version)
{
	TiaProject *project = snapshot->project;
	g_autoptr(GString) question = question_for(snapshot);
	g_autoptr(TiaInterpreter) known = tia_interpreter_recall(project);
	json_t *answer = ask(executable_of(known), question, version);
	if (!answer)
		answer = ask(tia_config_get(project->repo->config, "tia.python", "python3"),
			     question, version);
	/* This comes last, as it takes starting tia.command. */
	g_autoptr(TiaInterpreter) found =
		answer || known ? NULL : tia_interpreter_probe(project, NULL);
	return found ? ask(executable_of(found), question, version) : answer;
}
