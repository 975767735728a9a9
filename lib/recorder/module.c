/* No Python object is made or freed under the lock, since that can run any code. */

#include "recorder/module.h"

#include "recorder/children.h"
#include "recorder/classes.h"
#include "recorder/codes.h"
#include "recorder/connect.h"
#include "recorder/early.h"
#include "recorder/files.h"
#include "recorder/folders.h"
#include "recorder/forks.h"
#include "recorder/guard.h"
#include "recorder/holdings.h"
#include "recorder/left-objects.h"
#include "recorder/lines.h"
#include "recorder/loaded.h"
#include "recorder/methods.h"
#include "recorder/moves.h"
#include "recorder/places.h"
#include "recorder/reads.h"
#include "recorder/slots.h"
#include "recorder/spelled.h"
#include "recorder/start.h"
#include "recorder/text.h"
#include "recorder/wrappers.h"

#include <fcntl.h>
#include <unistd.h>

static PyObject *decode(const char *text)
{
	return text ? py.PyUnicode_DecodeFSDefault(text) : tia_none();
}

static PyObject *truth(bool value)
{
	return py.Py_BuildValue("i", value);
}

/* Copies a str or bytes to a buffer of PATH_MAX, and fails for anything that is no path. */
static bool get_path(char *path, PyObject *given)
{
	TIA_OWNED bytes = tia_encode(given);
	return bytes && tia_copy(path, PATH_MAX, py.PyBytes_AsString(bytes));
}

static bool get_absolute(char *absolute, PyObject *given)
{
	char path[PATH_MAX];
	if (get_path(path, given))
		TIA_OBSERVE_QUICKLY ()
			return tia_place_absolute(absolute, AT_FDCWD, path);
	return false;
}

static bool get_plain(char *plain, PyObject *given)
{
	char absolute[PATH_MAX];
	if (!get_absolute(absolute, given))
		return false;
	tia_place_normalize(plain, absolute);
	return true;
}

static void describe_run(const char *packages, const char *installed, const char *prefix,
			 const char *bytecode)
{
	TiaShared *run = tia_self.run;
	if (run->is_described)
		return;
	run->has_gap |= !tia_copy(run->installed, sizeof run->installed - 1, installed);
	for (char *end = run->installed; (end = strchr(end, '\n'));)
		*end++ = '\0';
	tia_copy(run->packages, PATH_MAX, packages);
	tia_copy(run->prefix, PATH_MAX, prefix);
	tia_copy(run->bytecode, PATH_MAX, bytecode);
	run->has_gap |= readlink("/proc/self/exe", run->python, PATH_MAX - 1) < 0;
	run->is_described = true;
}

TIA_FUNCTION(start)
{
	const char *standard, *packages, *installed, *prefix, *bytecode;
	if (!py.PyArg_ParseTuple(given, "yyyyy", &standard, &packages, &installed, &prefix,
				 &bytecode))
		return NULL;
	TIA_OBSERVE_QUICKLY () {
		bool is_served = tia_self.role == TIA_ROLE_LAUNCHER && tia_launcher_serves();
		if (!tia_is_child()) {
			describe_run(packages, installed, prefix, bytecode);
			tia_self.role = TIA_ROLE_PYTEST;
			tia_self.log = tia_self.family = 0;
		}
		tia_self.is_own_python = true;
		tia_callers_start(standard, tia_self.run->packages);
		tia_early_adopt();
		if (is_served)
			tia_see_product(TIA_LAUNCHER, TIA_REACH_SESSION);
	}
	return tia_none();
}

TIA_PROCEDURE(finish)
{
	TIA_OBSERVE_QUICKLY ()
		tia_logs_mark_broken();
	return truth(!tia_self.run->has_gap);
}

TIA_PROCEDURE(first_environment)
{
	PyObject *list = py.PyList_New(0);
	for (char *const *entry = tia_first_environment(); list && *entry; entry++) {
		TIA_OWNED text = decode(*entry);
		if (text)
			py.PyList_Append(list, text);
	}
	return list;
}

TIA_FUNCTION(write_log)
{
	const char *text = py.PyBytes_AsString(given);
	if (!text)
		return NULL;
	TIA_OBSERVE_QUICKLY ()
		if (tia_self.log)
			tia_log_append(tia_self.log, text, strlen(text));
	return tia_none();
}

TIA_FUNCTION(see)
{
	const char *kind;
	PyObject *key;
	int reach = TIA_REACH_OWN, line = 0;
	if (!py.PyArg_ParseTuple(given, "sO|ii", &kind, &key, &reach, &line))
		return NULL;
	TIA_OWNED bytes = tia_encode(key);
	const char *text = bytes ? py.PyBytes_AsString(bytes) : "an odd name";
	TIA_OBSERVE_QUICKLY ()
		tia_see_again(tia_sighting(bytes ? kind : "opaque", text, line),
			      (unsigned)reach % TIA_N_REACHES);
	return tia_none();
}

TIA_FUNCTION(read_file)
{
	PyObject *file;
	int skipped;
	char path[PATH_MAX];
	if (!py.PyArg_ParseTuple(given, "Oi", &file, &skipped))
		return NULL;
	if (get_path(path, file))
		TIA_OBSERVE_QUICKLY () {
			TiaCaller caller = tia_caller(skipped);
			tia_file_use_by(&caller, TIA_USE_READ, AT_FDCWD, path);
		}
	return tia_none();
}

TIA_PROCEDURE(see_running)
{
	TIA_OBSERVE_QUICKLY ()
		tia_children_see_running();
	return tia_none();
}

TIA_PROCEDURE(see_libraries)
{
	tia_loaded_see_all();
	return tia_none();
}

TIA_FUNCTION(set_testing)
{
	tia_files_set_testing(given == py._Py_TrueStruct);
	return tia_none();
}

static PyObject *place_of(const char *path, int line)
{
	return path ? py.Py_BuildValue("Ni", decode(path), line) : tia_none();
}

TIA_PROCEDURE(statement)
{
	int line;
	tia_lock();
	const char *path = tia_statement(&line);
	tia_unlock();
	return place_of(path, line);
}

/* Adds the number of a sighting to the last group, or to a new one if it does not fit there. */
static bool add_to_groups(PyObject *groups, PyObject **numbers, const TiaKept *item, bool is_new)
{
	if (is_new) {
		*numbers = py.PyList_New(0);
		TIA_OWNED group =
			py.Py_BuildValue("NiKN", place_of(item->path, item->line), item->reach,
					 (unsigned long long)item->lanes, *numbers);
		if (!group || py.PyList_Append(groups, group) < 0)
			return false;
	}
	return py.PyList_Append(*numbers, item->sighting->number) == 0;
}

TIA_FUNCTION(take)
{
	/* Another thread, or a finalizer, can come here while a sighting is being numbered. */
	static TiaList spare;
	TiaList taken = spare;
	spare = (TiaList){0};
	tia_lock();
	tia_sightings_take(&taken);
	tia_unlock();
	tia_codes_rearm();
	TIA_OWNED groups = py.PyList_New(0);
	PyObject *numbers = NULL;
	const TiaKept *items = taken.items;
	bool is_well = groups;
	for (size_t i = 0; is_well && i < taken.count; i++) {
		TiaSighting *sighting = items[i].sighting;
		if (!sighting->number)
			sighting->number = py.PyObject_CallFunction(given, "ssi", sighting->kind,
								    sighting->key, sighting->line);
		is_well = sighting->number &&
			  add_to_groups(groups, &numbers, &items[i],
					!i || items[i].path != items[i - 1].path ||
						items[i].line != items[i - 1].line ||
						items[i].reach != items[i - 1].reach ||
						items[i].lanes != items[i - 1].lanes);
	}
	/* As at the limit of recursion, or on a signal. The next call gets them. */
	if (!is_well) {
		tia_lock();
		tia_sightings_put_back(&taken);
		tia_unlock();
	}
	taken.count = 0;
	tia_list_free(&spare);
	spare = taken;
	return is_well ? tia_share(groups) : NULL;
}

TIA_FUNCTION(caller)
{
	TiaCaller found = {.owner = TIA_BY_TOOL};
	int skipped = (int)py.PyLong_AsLong(given);
	TIA_OBSERVE_QUICKLY ()
		found = tia_caller(skipped);
	return py.Py_BuildValue("iI", found.owner, found.marks);
}

TIA_FUNCTION(owner_of)
{
	char file[PATH_MAX];
	TiaOwner owner = TIA_BY_PROJECT;
	if (get_path(file, given))
		TIA_OBSERVE_QUICKLY ()
			owner = tia_owner_of(file);
	return py.Py_BuildValue("i", owner);
}

TIA_FUNCTION(set_nested)
{
	tia_callers_set_nested(given == py._Py_TrueStruct);
	return tia_none();
}

TIA_PROCEDURE(set_reporting)
{
	tia_callers_set_reporting();
	return tia_none();
}

TIA_FUNCTION(absolute)
{
	char path[PATH_MAX];
	return decode(get_absolute(path, given) ? path : NULL);
}

TIA_FUNCTION(source)
{
	char file[PATH_MAX];
	const char *found = NULL;
	if (get_path(file, given))
		TIA_OBSERVE_QUICKLY ()
			found = tia_source_of(file);
	return decode(found);
}

TIA_FUNCTION(in_project)
{
	char plain[PATH_MAX];
	return decode(get_plain(plain, given) ? tia_place_in_project(plain) : NULL);
}

TIA_FUNCTION(is_made)
{
	char plain[PATH_MAX];
	uint32_t maker = get_plain(plain, given) ? tia_place_maker(plain) : TIA_MAKER_NONE;
	return truth(maker && maker != TIA_LAUNCHER);
}

TIA_FUNCTION(keys)
{
	char path[PATH_MAX], copies[TIA_MAX_KEYS][PATH_MAX];
	int count = 0;
	if (get_absolute(path, given))
		TIA_OBSERVE_QUICKLY () {
			const char *found[TIA_MAX_KEYS];
			count = tia_file_keys(path, found);
			for (int i = 0; i < count; i++)
				tia_copy(copies[i], PATH_MAX, found[i]);
		}
	if (count == TIA_MAX_KEYS)
		return py.Py_BuildValue("NN", decode(copies[0]), decode(copies[1]));
	return count ? py.Py_BuildValue("(N)", decode(copies[0])) : py.Py_BuildValue("()");
}

PyObject *tia_module_new(void)
{
	static const PyMethodDef methods[] = {
		TIA_METHOD("absolute", absolute, METH_O),
		TIA_METHOD("caller", caller, METH_O),
		TIA_METHOD("finish", finish, METH_NOARGS),
		TIA_METHOD("first_environment", first_environment, METH_NOARGS),
		TIA_METHOD("in_project", in_project, METH_O),
		TIA_METHOD("is_made", is_made, METH_O),
		TIA_METHOD("keys", keys, METH_O),
		TIA_METHOD("owner_of", owner_of, METH_O),
		TIA_METHOD("read_file", read_file, METH_VARARGS),
		TIA_METHOD("see", see, METH_VARARGS),
		TIA_METHOD("see_libraries", see_libraries, METH_NOARGS),
		TIA_METHOD("see_running", see_running, METH_NOARGS),
		TIA_METHOD("set_nested", set_nested, METH_O),
		TIA_METHOD("set_reporting", set_reporting, METH_NOARGS),
		TIA_METHOD("set_testing", set_testing, METH_O),
		TIA_METHOD("source", source, METH_O),
		TIA_METHOD("start", start, METH_VARARGS),
		TIA_METHOD("statement", statement, METH_NOARGS),
		TIA_METHOD("take", take, METH_O),
		TIA_METHOD("write_log", write_log, METH_O),
		{0},
	};
	TIA_OWNED module = py.PyModule_New("git_tia.native");
	const PyMethodDef *tables[] = {methods,
				       tia_busy_methods,
				       tia_code_methods,
				       tia_holding_methods,
				       tia_line_methods,
				       tia_connect_methods,
				       tia_class_methods,
				       tia_read_methods,
				       tia_slot_methods,
				       tia_spelled_methods,
				       tia_folder_methods,
				       tia_move_methods,
				       tia_left_object_methods,
				       tia_wrapper_methods,
				       tia_spying_methods,
				       tia_fork_methods};
	for (size_t i = 0; module && i < TIA_COUNT(tables); i++)
		if (py.PyModule_AddFunctions(module, tables[i]) < 0)
			return NULL;
	return tia_share(module);
}
