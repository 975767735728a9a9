#include "recorder/variables.h"

#include "recorder/backlog.h"
#include "recorder/callers.h"
#include "recorder/guard.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <pthread.h>
#include <stdio.h>

#define ALL "*"
#define NAMES "="
#define MAX_DEFERRED 256

/* A variable that a C module has read as it was loaded, and that counts once the module is used. */
typedef struct {
	const char *name;
	pthread_t loader;
	const void *module; /* its definition, which outlasts a second import; NULL until that is
			       known */
} Deferred;

/* It never moves, so the GIL will do for reading it. */
static Deferred deferred[MAX_DEFERRED];
static _Atomic size_t n_deferred;

static bool is_observed(const char *name)
{
	return name && tia_self.role != TIA_ROLE_ISOLATED &&
	       !tia_equal(name, "PYTEST_CURRENT_TEST");
}

static void see(const char *name, const TiaCaller *caller, TiaReach reach)
{
	if (tia_self.is_starting)
		tia_backlog_add_variable(name);
	else if (caller->owner != TIA_BY_TOOL)
		tia_see("variable", name,
			caller->marks & TIA_MARK_IMPORTING ? TIA_REACH_SESSION : reach);
}

static bool only_loads(const TiaCaller *caller)
{
	return caller->owner == TIA_BY_TOOL || caller->marks & TIA_MARK_BORROWS;
}

static bool defer(const char *name)
{
	const char *kept =
		n_deferred < MAX_DEFERRED && !tia_self.is_starting ? tia_keep(name) : NULL;
	if (kept) {
		deferred[n_deferred] = (Deferred){.name = kept, .loader = pthread_self()};
		n_deferred++;
	}
	return kept;
}

void tia_variable_read(const char *name)
{
	if (!is_observed(name))
		return;
	TiaCaller caller = tia_caller(0);
	/* C code is apt to ask once, and keep the answer. */
	TiaReach reach = TIA_REACH_LATER_TESTS;
	if (caller.marks & TIA_MARK_LOADS)
		reach = only_loads(&caller) && defer(name) ? TIA_REACH_OWN : TIA_REACH_SESSION;
	see(name, &caller, reach);
}

static const void *definition_of(PyObject *module)
{
	return module && module->type == py.PyModule_Type ? py.PyModule_GetDef(module) : NULL;
}

size_t tia_variables_before_import(void)
{
	return n_deferred;
}

void tia_variables_after_import(size_t mark, const char *name)
{
	if (mark == n_deferred || !name)
		return;
	const void *module =
		definition_of(py.PyDict_GetItemString(py.PyImport_GetModuleDict(), name));
	for (size_t i = mark; i < n_deferred; i++)
		if (!deferred[i].module && pthread_equal(deferred[i].loader, pthread_self()))
			deferred[i].module = module;
}

bool tia_variables_await(PyObject *module)
{
	const void *definition = n_deferred ? definition_of(module) : NULL;
	for (size_t i = 0; definition && i < n_deferred; i++)
		if (deferred[i].module == definition)
			return true;
	return false;
}

/* The user may keep the module or its functions, and calls of those are not seen. */
void tia_variables_module_used(PyObject *module)
{
	const void *used = definition_of(module);
	TIA_OBSERVE_QUICKLY () {
		TiaCaller caller = tia_caller(0);
		for (size_t i = 0; !only_loads(&caller) && i < n_deferred; i++)
			if (deferred[i].module == used)
				see(deferred[i].name, &caller, TIA_REACH_LATER_TESTS);
	}
}

/* python-dotenv copies all variables in order to expand the ${NAME} in one value. */
static void see_expanded(const TiaCaller *caller)
{
	PyObject *frame = tia_share(py.PyEval_GetFrame());
	while (frame) {
		TIA_OWNED code = py.PyFrame_GetCode(frame);
		if (code == tia_call_code(caller->call))
			break;
		TIA_OWNED inner = frame;
		frame = py.PyFrame_GetBack(inner);
	}
	TIA_OWNED value = tia_local(frame, "value");
	py.Py_DecRef(frame);
	const char *text = tia_utf8(value);
	TIA_OBSERVE_QUICKLY () {
		if (!text)
			see(ALL, caller, TIA_REACH_OWN);
		while (text && (text = strstr(text, "${"))) {
			char name[NAME_MAX];
			text += strlen("${");
			(void)snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "}:"), text);
			see(name, caller, TIA_REACH_OWN);
		}
	}
}

/* In dict(os.environ), one instruction lists the names and then asks for each. */
static bool reads_all(const char *name, const TiaCaller *caller)
{
	static const PyObject *listing_code;
	static int listing_position;
	const PyObject *code = caller->call ? tia_call_code(caller->call) : NULL;
	int position = code ? tia_call_position(caller->call) : 0;
	if (tia_equal(name, NAMES)) {
		listing_code = code;
		listing_position = position;
		return false;
	}
	return caller->marks & TIA_MARK_COPIES ||
	       (code && code == listing_code && position == listing_position);
}

static void note(const char *name)
{
	TiaCaller caller = {0};
	bool is_expanding = false;
	if (is_observed(name))
		TIA_OBSERVE_QUICKLY () {
			caller = tia_caller(0);
			if (caller.owner == TIA_BY_TOOL || caller.marks & TIA_MARK_SETS_VARIABLE)
				return;
			name = reads_all(name, &caller) ? ALL : name;
			bool is_whole = tia_equal(name, ALL) || tia_equal(name, NAMES);
			/* Some well-known readers pick a few names out of all. */
			if (is_whole && caller.marks & TIA_MARK_SEEKS_PROXIES) {
				see("*_PROXY", &caller, TIA_REACH_OWN);
				see("REQUEST_METHOD", &caller, TIA_REACH_OWN);
			} else if (is_whole && caller.marks & TIA_MARK_SEEKS_TQDM) {
				see("TQDM_*", &caller, TIA_REACH_OWN);
			} else if (is_whole && caller.marks & TIA_MARK_EXPANDS_VALUE) {
				is_expanding = true;
			} else {
				see(name, &caller, TIA_REACH_OWN);
			}
		}
	if (is_expanding)
		see_expanded(&caller);
}

static PyObject *(*get_item)(PyObject *dictionary, PyObject *key);
static PyObject *(*iterate)(PyObject *dictionary);

static PyObject *get_variable(PyObject *variables, PyObject *name)
{
	if (name->type == py.PyBytes_Type)
		note(py.PyBytes_AsString(name));
	return get_item(variables, name);
}

static PyObject *iterate_names(PyObject *variables)
{
	note(NAMES);
	return iterate(variables);
}

/* os.environ and os.environb keep their items in one dict, which this swaps for one that tells. */
void tia_variables_watch(void)
{
	static PyType_Slot slots[] = {
		{Py_mp_subscript, get_variable}, {Py_tp_iter, iterate_names}, {0}};
	static PyType_Spec spec = {"builtins.dict", .slots = slots};
	PyObject *modules = py.PyImport_GetModuleDict();
	PyObject *posix = py.PyDict_GetItemString(modules, "posix");
	TIA_OWNED plain = tia_attribute(posix, "environ");
	if (!plain || plain->type != py.PyDict_Type)
		return;
	get_item = py.PyType_GetSlot(py.PyDict_Type, Py_mp_subscript);
	iterate = py.PyType_GetSlot(py.PyDict_Type, Py_tp_iter);
	TIA_OWNED type = py.PyType_FromSpecWithBases(&spec, py.PyDict_Type);
	TIA_OWNED watched = type ? py.PyObject_CallFunction(type, "O", plain) : NULL;
	bool is_done = watched && py.PyObject_SetAttrString(posix, "environ", watched) == 0;
	for (const char *const *name = (const char *const[]){"environ", "environb", NULL};
	     is_done && *name; name++) {
		TIA_OWNED mapping = tia_attribute(py.PyDict_GetItemString(modules, "os"), *name);
		is_done = !mapping || py.PyObject_SetAttrString(mapping, "_data", watched) == 0;
	}
	py.PyErr_Clear();
	if (!is_done)
		tia_self.run->has_gap = true;
}
