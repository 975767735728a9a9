#include "recorder/codes.h"

#include "recorder/guard.h"
#include "recorder/left-objects.h"
#include "recorder/monitoring.h"
#include "recorder/plugin.h"
#include "recorder/run.h"
#include "recorder/spelled.h"
#include "recorder/text.h"

#include <stdio.h>
#include <stdlib.h>

/* Arming a function again costs as much as this many calls of the callback. */
#define CALLS_BEFORE_DISARMING 64
#define CO_OPTIMIZED 0x1
#define CO_COROUTINE 0x80
#define MAX_NAME 32

static ssize_t extra = -1; /* the index under which a code object has its watch */
static TiaList disarmed;   /* of references to code objects */
static TiaTable paths;

static void free_watch(void *data)
{
	TiaWatch *watch = data;
	if (watch) {
		py.Py_DecRef(watch->before);
		py.Py_DecRef(watch->after);
	}
	free(watch);
}

bool tia_codes_start(void)
{
	extra = py.request_code_extra(free_watch);
	return extra >= 0;
}

TiaWatch *tia_watch_of(PyObject *code)
{
	void *watch = NULL;
	if (extra >= 0 && code->type == py.PyCode_Type)
		py.get_code_extra(code, extra, &watch);
	return watch;
}

void tia_code_hit(TiaWatch *watch)
{
	if (watch->sighting && !tia_sighting_is_due(watch->sighting))
		return;
	TIA_OBSERVE_QUICKLY () {
		if (!watch->sighting)
			watch->sighting = tia_sighting(watch->kind, watch->path, watch->line);
		tia_see_again(watch->sighting, TIA_REACH_OWN);
	}
}

void tia_code_disarm(TiaWatch *watch, PyObject *code)
{
	PyObject **place = watch->is_disarmed ? NULL : tia_list_add(&disarmed, sizeof code);
	if (place)
		*place = tia_share(code);
	else if (!watch->is_disarmed)
		tia_self.run->has_gap = true;
	watch->is_disarmed = true;
}

void tia_codes_rearm(void)
{
	while (disarmed.count) {
		TIA_OWNED code = ((PyObject **)disarmed.items)[--disarmed.count];
		TiaWatch *watch = tia_watch_of(code);
		watch->is_disarmed = false;
		watch->calls = 0;
		tia_monitoring_arm(code, watch->role != TIA_CODE_PLAIN, true);
	}
}

static PyObject *first_argument(const TiaWatch *watch, const TiaCall *call)
{
	PyObject *argument = watch->has_argument ? tia_call_argument(call, 0) : NULL;
	return argument ? argument : py._Py_NoneStruct;
}

/* Asks the plugin, which answers with a truth. Returns -1 for an exception. */
static int ask(PyObject *function, PyObject *arguments)
{
	TIA_OWNED answer = tia_plugin_call(function, arguments);
	return answer ? answer == py._Py_TrueStruct : -1;
}

static int start_body(TiaWatch *watch, PyObject *code, const TiaCall *call, PyObject *frame)
{
	int is_import =
		watch->role == TIA_CODE_MODULE
			? ask(watch->before, py.Py_BuildValue("(O)", tia_call_globals(call)))
			: tia_is_importing();
	if (is_import < 0)
		return -1;
	if (tia_self.role != TIA_ROLE_PYTEST)
		return true;
	/* Each of its statements has to see all that it calls. */
	tia_codes_rearm();
	tia_lock();
	tia_body_enter(&(TiaBody){watch->path, code, call, tia_share(frame), is_import});
	tia_unlock();
	return true;
}

static bool is_busy(const TiaWatch *watch)
{
	return watch->era == tia_busy.era;
}

/* The plugin either waits for the end of this call, or answers with a lane. */
static int tell_start(TiaWatch *watch, const TiaCall *call)
{
	watch->open_calls++;
	TIA_OWNED lane = tia_plugin_call(
		watch->before, py.Py_BuildValue("nO", (ssize_t)call, first_argument(watch, call)));
	if (!lane)
		return -1;
	if (lane == py._Py_NoneStruct)
		return true;
	watch->open_calls--;
	watch->lane = (unsigned long)py.PyLong_AsLong(lane) % TIA_N_LANES;
	watch->era = tia_busy.era;
	tia_busy.taken |= (TiaLanes)1 << watch->lane;
	tia_codes_rearm();
	tia_busy_enter(watch->lane);
	return true;
}

void tia_code_enter(TiaWatch *watch)
{
	tia_code_hit(watch);
	if (is_busy(watch))
		tia_busy_enter(watch->lane);
}

static int start_filler(TiaWatch *watch, const TiaCall *call)
{
	if (tia_is_child() || is_busy(watch)) {
		tia_code_enter(watch);
		return !tia_is_child();
	}
	int is_probe = watch->is_lookup ? ask(tia_plugin.is_probe,
					      py.Py_BuildValue("(O)", first_argument(watch, call)))
					: false;
	if (is_probe > 0)
		return true;
	tia_code_hit(watch);
	return is_probe < 0 ? -1 : tell_start(watch, call);
}

static int end_filler(TiaWatch *watch, const TiaCall *call)
{
	int was_open = watch->open_calls ? ask(watch->after, py.Py_BuildValue("(n)", (ssize_t)call))
					 : false;
	if (was_open > 0)
		watch->open_calls -= watch->open_calls > 0;
	else if (is_busy(watch))
		tia_busy_leave(watch->lane);
	return was_open < 0 ? -1 : !tia_is_child();
}

/* Whether a busy function may yet turn out to call it. */
static bool is_awaited(const TiaWatch *watch)
{
	return watch->sighting && tia_busy.taken & ~watch->sighting->lanes;
}

int tia_code_starts(TiaWatch *watch, PyObject *code, const TiaCall *call, PyObject *frame)
{
	switch (watch->role) {
	case TIA_CODE_PLAIN:
		tia_code_hit(watch);
		return !tia_is_child() && (++watch->calls < CALLS_BEFORE_DISARMING ||
					   is_awaited(watch) || tia_is_in_body());
	case TIA_CODE_FILLER:
		return start_filler(watch, call);
	case TIA_CODE_SPIED:
		if (watch->kind)
			tia_code_hit(watch);
		return watch->before && ask(watch->before, py.Py_BuildValue("(n)", (ssize_t)call)) <
						0
			       ? -1
			       : true;
	default:
		return start_body(watch, code, call, frame);
	}
}

static int end_body(TiaWatch *watch, const TiaCall *call)
{
	tia_lock();
	PyObject *frame = tia_body_leave(call);
	tia_unlock();
	py.Py_DecRef(frame);
	return watch->role == TIA_CODE_MODULE &&
			       ask(watch->after, py.Py_BuildValue("(O)", tia_call_globals(call))) <
				       0
		       ? -1
		       : true;
}

int tia_code_ends(TiaWatch *watch, const TiaCall *call, PyObject *outcome, bool has_failed)
{
	if (watch->role == TIA_CODE_SPIED)
		return ask(watch->after,
			   py.Py_BuildValue("nOOi", (ssize_t)call, first_argument(watch, call),
					    outcome, has_failed)) < 0
			       ? -1
			       : true;
	if (watch->role == TIA_CODE_FILLER && !has_failed)
		tia_note_cached_result(watch, first_argument(watch, call), outcome,
				       watch->is_wrapped);
	return watch->role == TIA_CODE_FILLER ? end_filler(watch, call) : end_body(watch, call);
}

static long number_of(PyObject *object, const char *name)
{
	TIA_OWNED number = tia_attribute(object, name);
	return number ? py.PyLong_AsLong(number) : 0;
}

static bool add_watch(PyObject *code, TiaWatch model)
{
	TiaWatch *watch = malloc(sizeof *watch);
	if (!watch || py.set_code_extra(code, extra, watch) < 0) {
		free(watch);
		py.PyErr_Clear();
		tia_self.run->has_gap = true;
		return false;
	}
	*watch = model;
	watch->has_argument = watch->after && number_of(code, "co_argcount");
	watch->awaits =
		watch->role == TIA_CODE_FILLER && number_of(code, "co_flags") & CO_COROUTINE;
	py.Py_IncRef(watch->before);
	py.Py_IncRef(watch->after);
	tia_monitoring_arm(code, watch->role != TIA_CODE_PLAIN, false);
	return true;
}

/* What watch() was given. */
typedef struct {
	const char *path;
	PyObject *root;
	PyObject *hooks; /* NULL for a library's code or a template */
	TiaWords counts; /* the hash of a dotted name -> how often it has come */
} Source;

/* These run only within the code that holds them, or merely evaluate annotations. */
static bool is_inline(const char *name)
{
	return tia_equal(name, "<listcomp>") || tia_equal(name, "<setcomp>") ||
	       tia_equal(name, "<dictcomp>") || tia_after(name, "<generic parameters") ||
	       tia_equal(name, "__annotate__");
}

static void watch_one(const Source *source, PyObject *code, const char *name, bool is_function,
		      unsigned rank)
{
	if (!source->hooks) {
		if (is_function)
			add_watch(code,
				  source->path ? (TiaWatch){.kind = "ran", .path = source->path}
					       : (TiaWatch){.kind = "library", .path = "template"});
		return;
	}
	TiaWatch watch = {.kind = *name == '<' ? "lambda" : "function",
			  .path = source->path,
			  .is_outlined = true,
			  .rank = rank,
			  .line = (int)number_of(code, "co_firstlineno")};
	watch.role = is_function	    ? TIA_CODE_PLAIN
		     : code == source->root ? TIA_CODE_MODULE
					    : TIA_CODE_CLASS;
	TIA_OWNED key = py.Py_BuildValue("i", is_function ? watch.line : 0);
	PyObject *hooks = key && (watch.role == TIA_CODE_MODULE || (is_function && *name != '<'))
				  ? py.PyDict_GetItem(source->hooks, key)
				  : NULL;
	if (hooks) {
		watch.before = py.PyTuple_GetItem(hooks, 0);
		watch.after = py.PyTuple_GetItem(hooks, 1);
		watch.is_wrapped = py.PyTuple_GetItem(hooks, 2) == py._Py_TrueStruct;
		watch.role = is_function ? TIA_CODE_FILLER : watch.role;
		watch.is_lookup =
			tia_equal(name, "__getattr__") && number_of(code, "co_argcount") == 1;
	}
	add_watch(code, watch);
}

static unsigned next_rank(Source *source, uint64_t label)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only a key */
	uint64_t *count = tia_words_get(&source->counts, (void *)(label | 1), true);
	tia_self.run->has_gap |= !count;
	return count ? (*count)++ : 0;
}

static uint64_t label_of(PyObject *code, uint64_t outer)
{
	TIA_OWNED name = tia_attribute(code, "co_name");
	const char *text = tia_utf8(name);
	return text ? tia_hash(outer, text, strlen(text) + 1) : outer;
}

static void walk(Source *source, PyObject *code, uint64_t outer, bool is_in_function)
{
	char buffer[MAX_NAME];
	const char *name = tia_code_name(code, buffer, sizeof buffer);
	bool is_function = number_of(code, "co_flags") & CO_OPTIMIZED;
	uint64_t label = source->hooks ? label_of(code, outer) : 0;
	if (source->hooks)
		tia_spelled_add(code);
	if (!is_inline(name)) {
		if ((is_function || !is_in_function) && !tia_watch_of(code))
			watch_one(source, code, name, is_function,
				  source->hooks ? next_rank(source, label) : 0);
		is_in_function |= is_function;
	}
	TIA_OWNED constants = tia_attribute(code, "co_consts");
	for (ssize_t i = 0; constants && i < py.PyTuple_Size(constants); i++)
		if (py.PyTuple_GetItem(constants, i)->type == py.PyCode_Type)
			walk(source, py.PyTuple_GetItem(constants, i), label, is_in_function);
}

TIA_FUNCTION(watch)
{
	Source source = {0};
	PyObject *path = NULL;
	if (!py.PyArg_ParseTuple(given, "O!|OO!", py.PyCode_Type, &source.root, &path,
				 py.PyDict_Type, &source.hooks))
		return NULL;
	TIA_OWNED bytes = tia_encode(path);
	if (bytes) {
		tia_lock();
		const bool *kept = tia_table_get(&paths, py.PyBytes_AsString(bytes), sizeof *kept);
		tia_unlock();
		source.path = kept ? tia_table_key(kept, sizeof *kept) : NULL;
	}
	if (source.hooks && !source.path)
		tia_self.run->has_gap = true;
	else if (!tia_watch_of(source.root))
		walk(&source, source.root, TIA_HASH_START, false);
	tia_words_free(&source.counts);
	return tia_none();
}

static bool spy_on_library(PyObject *code, TiaWatch *watch, const TiaWatch *spy)
{
	if (watch->role != TIA_CODE_PLAIN || watch->is_outlined)
		return false;
	watch->role = TIA_CODE_SPIED;
	watch->before = tia_share(spy->before);
	watch->after = tia_share(spy->after);
	watch->has_argument = number_of(code, "co_argcount");
	tia_monitoring_arm(code, true, true);
	return true;
}

TIA_FUNCTION(spy)
{
	PyObject *code;
	TiaWatch watch = {.role = TIA_CODE_SPIED};
	if (!py.PyArg_ParseTuple(given, "O!OO", py.PyCode_Type, &code, &watch.before, &watch.after))
		return NULL;
	watch.before = watch.before == py._Py_NoneStruct ? NULL : watch.before;
	TiaWatch *known = tia_watch_of(code);
	bool is_spied = known ? spy_on_library(code, known, &watch) : add_watch(code, watch);
	return tia_share(is_spied ? py._Py_TrueStruct : py._Py_FalseStruct);
}

static TiaWatch *function_watch(PyObject *code)
{
	TiaWatch *watch = tia_watch_of(code);
	return watch && (watch->role == TIA_CODE_PLAIN || watch->role == TIA_CODE_FILLER) ? watch
											  : NULL;
}

TIA_FUNCTION(place)
{
	const TiaWatch *watch = function_watch(given);
	return watch ? py.Py_BuildValue("sNi", watch->kind,
					py.PyUnicode_DecodeFSDefault(watch->path), watch->line)
		     : tia_none();
}

TIA_FUNCTION(rank)
{
	const TiaWatch *watch = function_watch(given);
	return watch && watch->is_outlined ? py.Py_BuildValue("I", watch->rank) : tia_none();
}

TIA_FUNCTION(stand_in_for)
{
	TiaWatch *watch = function_watch(given);
	if (watch)
		watch->is_stood_in = true;
	return tia_none();
}

TIA_FUNCTION(hit)
{
	TiaWatch *watch = function_watch(given);
	if (watch)
		tia_code_hit(watch);
	return tia_none();
}

static void see_name(const char *name, size_t length, TiaReach reach)
{
	char copy[PATH_MAX];
	tia_copy(copy, length < sizeof copy ? length + 1 : sizeof copy, name);
	TIA_OBSERVE_QUICKLY ()
		tia_see("mention", copy, reach);
}

static void see_names_in(PyObject *code, TiaReach reach, bool is_only_quoted)
{
	TIA_OWNED names = is_only_quoted ? NULL : tia_attribute(code, "co_names");
	for (ssize_t i = 0; names && i < py.PyTuple_Size(names); i++)
		for (const char *name = tia_utf8(py.PyTuple_GetItem(names, i)); name && *name;) {
			size_t length = strcspn(name, ".");
			see_name(name, length, reach);
			name += length + (name[length] == '.');
		}
	TIA_OWNED constants = tia_attribute(code, "co_consts");
	for (ssize_t i = 0; constants && i < py.PyTuple_Size(constants); i++) {
		PyObject *constant = py.PyTuple_GetItem(constants, i);
		if (constant->type == py.PyCode_Type)
			see_names_in(constant, reach, is_only_quoted);
		else if (constant->type == py.PyUnicode_Type &&
			 py.PyUnicode_IsIdentifier(constant) > 0 && tia_utf8(constant))
			see_name(tia_utf8(constant), strlen(tia_utf8(constant)), reach);
	}
}

TIA_FUNCTION(see_names)
{
	PyObject *code;
	int reach = TIA_REACH_OWN, is_only_quoted = false;
	if (!py.PyArg_ParseTuple(given, "O!|ip", py.PyCode_Type, &code, &reach, &is_only_quoted))
		return NULL;
	see_names_in(code, (unsigned)reach % TIA_N_REACHES, is_only_quoted);
	return tia_none();
}

TIA_PROCEDURE(rearm)
{
	tia_codes_rearm();
	return tia_none();
}

const PyMethodDef tia_code_methods[] = {
	TIA_METHOD("rearm", rearm, METH_NOARGS),
	TIA_METHOD("hit", hit, METH_O),
	TIA_METHOD("place", place, METH_O),
	TIA_METHOD("rank", rank, METH_O),
	TIA_METHOD("see_names", see_names, METH_VARARGS),
	TIA_METHOD("spy", spy, METH_VARARGS),
	TIA_METHOD("stand_in_for", stand_in_for, METH_O),
	TIA_METHOD("watch", watch, METH_VARARGS),
	{0},
};
