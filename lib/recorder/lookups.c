/* Each function and descriptor stays the object that it was, and takes another way to its C code.
 */

#include "recorder/lookups.h"

#include "recorder/callers.h"
#include "recorder/classes.h"
#include "recorder/codes.h"
#include "recorder/files.h"
#include "recorder/guard.h"
#include "recorder/plugin.h"
#include "recorder/run.h"
#include "recorder/text.h"
#include "recorder/variables.h"

#include <stdio.h>

#define N_SITES 4096
#define LOCALS "<locals>."

static bool is_tools(const TiaCaller *caller)
{
	return caller->owner == TIA_BY_TOOL;
}

static TiaSighting *sighting_of(const char *kind, const char *owner, const char *name)
{
	static char key[PATH_MAX + 1];
	(void)snprintf(key, sizeof key, "%s:%s", owner, name);
	for (char *locals; (locals = strstr(key, LOCALS));)
		memmove(locals, locals + strlen(LOCALS), strlen(locals + strlen(LOCALS)) + 1);
	return tia_sighting(kind, key, 0);
}

/*
 * A library may keep what it has found, for the later tests that use a library. Their key ends in
 * a colon. What it keeps at import is surveyed.
 */
static void see_lookup(const char *owner, const char *name, const TiaCaller *keeper)
{
	char kept[NAME_MAX];
	bool may_last = keeper && keeper->owner == TIA_BY_LIBRARY &&
			!(keeper->marks & TIA_MARK_KEEPS_NOTHING) && tia_files_is_testing() &&
			!tia_is_importing();
	tia_see_again(sighting_of("lookup", owner, name), TIA_REACH_OWN);
	if (!may_last)
		return;
	bool fits = (size_t)snprintf(kept, sizeof kept, "%s:", name) < sizeof kept;
	tia_see_again(sighting_of("lookup", owner, fits ? kept : name),
		      keeper->keeps == TIA_REACH_TEMPLATES ? keeper->keeps : TIA_REACH_LATER_TESTS);
}

/* What imports do with classes and functions shows in the state that they build. */
static void see_member(const char *owner, const char *name, bool may_last)
{
	TIA_OBSERVE_QUICKLY () {
		TiaCaller caller = tia_caller(0);
		/* The plugin notes the one name that a patch takes from a class's dict. */
		if (!is_tools(&caller) && !(caller.marks & TIA_MARK_PATCHES) &&
		    (tia_files_is_testing() || tia_is_child()))
			see_lookup(owner, name, may_last ? &caller : NULL);
	}
}

static bool is_bookkeeping(const char *name)
{
	static const char *const names[] = {"__cached__", "__class__", "__file__",
					    "__loader__", "__name__",  "__package__",
					    "__path__",	  "__spec__",  "__warningregistry__"};
	for (size_t i = 0; *name == '_' && i < TIA_COUNT(names); i++)
		if (tia_equal(name, names[i]))
			return true;
	return false;
}

static bool spells(PyObject *code, PyObject *name)
{
	TIA_OWNED names = tia_attribute(code, "co_names");
	for (ssize_t i = 0; names && i < py.PyTuple_Size(names); i++)
		if (py.PyTuple_GetItem(names, i) == name)
			return true;
	return false;
}

static _Thread_local bool is_in_dir __attribute__((tls_model("initial-exec")));

/*
 * Python does a lookup that is spelled out by a shortcut from the second time on, unseen. Returns
 * whether later ones from this place can tell nothing new.
 */
static bool see_global(const char *file, const char *name, PyObject *code, bool is_spelled)
{
	const TiaWatch *watch = tia_watch_of(code);
	if (watch && watch->is_stood_in)
		return true;
	bool is_outlined = watch && watch->is_outlined;
	bool is_whole = tia_equal(name, "__dict__");
	TIA_OBSERVE_QUICKLY () {
		const char *path = tia_source_of(file);
		if (!path)
			return true;
		TiaCaller caller = tia_caller(0);
		bool is_direct = caller.call == tia_stack_top();
		/* The standard library takes a module's dict for one name: to patch it, say. */
		if (is_tools(&caller) || (is_whole && !is_direct && !is_in_dir))
			return false;
		if (is_outlined && is_spelled && !is_whole) {
			if (watch->role != TIA_CODE_MODULE && watch->role != TIA_CODE_CLASS)
				tia_see_again(sighting_of("named", path, name), TIA_REACH_SESSION);
			return !tia_is_child();
		}
		/* Each exec() or eval() is seen, with the names in its code. */
		char buffer[sizeof "<module>" + 1];
		bool is_shortcut =
			is_spelled && is_direct && !is_whole &&
			!tia_equal(tia_code_name(code, buffer, sizeof buffer), "<module>");
		if (caller.owner == TIA_BY_LIBRARY && !is_shortcut &&
		    (!tia_files_is_testing() || tia_is_importing()) && !tia_is_child())
			tia_see_again(sighting_of("named", path, "__dict__"), TIA_REACH_SESSION);
		else if (is_shortcut && (caller.owner != TIA_BY_LIBRARY ||
					 !tia_files_is_testing() || tia_is_importing()))
			tia_see_again(sighting_of("lookup", path, name), TIA_REACH_LATER_TESTS);
		else
			see_lookup(path, is_in_dir ? "__dir__" : name, &caller);
	}
	return false;
}

static PyObject *(*real_module_getattro)(PyObject *module, PyObject *name);

static void before_global(PyObject *module, PyObject *name)
{
	/* Those that need no second look. A wrong match would only repeat what is known. */
	static struct {
		PyObject *file, *name;
		const PyObject *code;
	} settled[N_SITES];
	static PyObject *file_key;
	file_key = file_key ? file_key : py.PyUnicode_InternFromString("__file__");
	PyObject *namespace = py.PyModule_GetDict(module);
	PyObject *file = namespace ? py.PyDict_GetItem(namespace, file_key) : NULL;
	const TiaCall *top = file ? tia_stack_top() : NULL;
	if (!top)
		return;
	PyObject *code = tia_call_code(top);
	__typeof__(&*settled) site =
		&settled[tia_mix((uintptr_t)file + 3 * (uintptr_t)name + 5 * (uintptr_t)code) %
			 N_SITES];
	if (site->file == file && site->name == name && site->code == code)
		return;
	const char *path = tia_utf8(file), *text = tia_utf8(name);
	if (!path || !text ||
	    !(is_bookkeeping(text) || see_global(path, text, code, spells(code, name))))
		return;
	PyObject *old_file = site->file, *old_name = site->name;
	*site = (__typeof__(*site)){tia_share(file), tia_share(name), code};
	py.Py_DecRef(old_file);
	py.Py_DecRef(old_name);
}

/* An import of a loaded module asks for its __spec__. Later lookups may take the shortcut. */
static bool is_use(const char *name)
{
	return name && (!is_bookkeeping(name) || tia_equal(name, "__spec__"));
}

static PyObject *module_getattro(PyObject *module, PyObject *name)
{
	if (!tia_in_main_interpreter())
		return real_module_getattro(module, name);
	before_global(module, name);
	PyObject *found = real_module_getattro(module, name);
	if (found && tia_variables_await(module) && is_use(tia_utf8(name)))
		tia_variables_module_used(module);
	return found;
}

static bool watch_modules(void)
{
	PyTypeObject *type = (PyTypeObject *)py.PyModule_Type;
	TIA_OWNED name = py.PyUnicode_InternFromString("__getattribute__");
	PyDescrObject *special = (PyDescrObject *)py._PyType_Lookup(py.PyModule_Type, name);
	if (!special || special->function != type->getattro)
		return false;
	real_module_getattro = type->getattro;
	special->function = type->getattro = module_getattro;
	return true;
}

/* A new method can take the place of a name that was missing, or of another method. */
static void after_computed(PyObject *object, PyObject *name, PyObject *found)
{
	if (found && found->type != py.PyMethod_Type && found->type != py.PyFunction_Type)
		return;
	PyObject *class = tia_is_class(object) ? object : object->type;
	if (!(((PyTypeObject *)class)->flags & Py_TPFLAGS_HEAPTYPE) ||
	    name->type != py.PyUnicode_Type || !(tia_files_is_testing() || tia_is_child()))
		return;
	PyObject *type, *error, *traceback;
	py.PyErr_Fetch(&type, &error, &traceback);
	const char *text = tia_utf8(name);
	if (text && !tia_after(text, "__") && tia_class_is_projects(class))
		TIA_OBSERVE_QUICKLY ()
			tia_see("computed", text, TIA_REACH_OWN);
	py.PyErr_Restore(type, error, traceback);
}

typedef PyObject *(*Builtin)(PyObject *builtins, PyObject *const *arguments, ssize_t count);
static PyMethodDef real_getattr, real_hasattr, real_dir;

static PyObject *getattr(PyObject *builtins, PyObject *const *arguments, ssize_t count)
{
	PyObject *found = ((Builtin)real_getattr.function)(builtins, arguments, count);
	if (count > 1)
		after_computed(arguments[0], arguments[1],
			       count > 2 && found == arguments[2] ? NULL : found);
	return found;
}

static PyObject *hasattr(PyObject *builtins, PyObject *const *arguments, ssize_t count)
{
	if (count > 1)
		after_computed(arguments[0], arguments[1], NULL);
	return ((Builtin)real_hasattr.function)(builtins, arguments, count);
}

/* Later releases take an array and its length where earlier ones take a tuple. */
static PyObject *dir(PyObject *builtins, PyObject *const *arguments, ssize_t count)
{
	bool was_in_dir = is_in_dir;
	is_in_dir = true;
	PyObject *names = real_dir.flags == METH_FASTCALL
				  ? ((Builtin)real_dir.function)(builtins, arguments, count)
				  : ((PyObject * (*)(PyObject *, const void *))
					     real_dir.function)(builtins, arguments);
	is_in_dir = was_in_dir;
	return names;
}

static PyObject *dir_of_tuple(PyObject *builtins, PyObject *arguments)
{
	return dir(builtins, (PyObject *const *)arguments, 0);
}

static bool divert(PyObject *builtins, const char *name, PyMethodDef *real, Builtin detour)
{
	TIA_OWNED function = tia_attribute(builtins, name);
	PyMethodDef *definition = tia_allocate(sizeof *definition);
	if (!function || function->type != py.PyCFunction_Type || !definition)
		return false;
	*definition = *real = *((PyCFunctionObject *)function)->definition;
	if (real->flags == METH_FASTCALL)
		definition->function = (void (*)(void))detour;
	else if (real->flags == METH_VARARGS && detour == dir)
		definition->function = (void (*)(void))dir_of_tuple;
	else
		return false;
	((PyCFunctionObject *)function)->definition = definition;
	return true;
}

/* The getter of an attribute of classes or of functions. */
typedef struct {
	PyGetSetDef definition, real;
	PyObject *member; /* the original, if that was no getter */
} Getter;

static void see_function(PyObject *function, const char *name)
{
	TIA_OWNED module = tia_attribute(function, "__module__");
	TIA_OWNED label = tia_attribute(function, "__qualname__");
	char owner[PATH_MAX];
	if (!tia_utf8(label) || !tia_plugin_owns(tia_utf8(module)))
		return;
	(void)snprintf(owner, sizeof owner, "%s.%s", tia_utf8(module), tia_utf8(label));
	see_member(owner, name, true);
}

static PyObject *get(PyObject *object, void *data)
{
	const Getter *getter = data;
	const char *name = getter->definition.name;
	if (tia_in_main_interpreter() && (tia_files_is_testing() || tia_is_child())) {
		if (object->type == py.PyFunction_Type)
			see_function(object, name);
		else if (tia_class_name(object))
			see_member(tia_class_name(object), name, !tia_equal(name, "__dict__"));
	}
	return getter->member ? py.PyObject_CallMethod(getter->member, "__get__", "O", object)
			      : getter->real.get(object, getter->real.closure);
}

static int set(PyObject *object, PyObject *value, void *data)
{
	const Getter *getter = data;
	if (!getter->member)
		return getter->real.set(object, value, getter->real.closure);
	TIA_OWNED result =
		value ? py.PyObject_CallMethod(getter->member, "__set__", "OO", object, value)
		      : py.PyObject_CallMethod(getter->member, "__delete__", "O", object);
	return result ? 0 : -1;
}

static bool watch_getter(PyObject *type, const char *name)
{
	TIA_OWNED text = py.PyUnicode_InternFromString(name);
	PyDescrObject *descriptor = (PyDescrObject *)py._PyType_Lookup(type, text);
	Getter *getter = tia_allocate(sizeof *getter);
	if (!descriptor || !getter)
		return false;
	if (descriptor->base.type != py.PyGetSetDescr_Type) {
		/* A member of a struct has no function. A copy goes on reading it. */
		getter->member = py.PyDescr_NewMember(type, descriptor->definition);
		getter->definition = (PyGetSetDef){name, get, set, NULL, getter};
		descriptor->base.type = py.PyGetSetDescr_Type;
		py.PyType_Modified(type);
	} else {
		getter->real = *(PyGetSetDef *)descriptor->definition;
		getter->definition = (PyGetSetDef){name, get, getter->real.set ? set : NULL,
						   getter->real.doc, getter};
	}
	descriptor->definition = &getter->definition;
	return true;
}

bool tia_lookups_start(PyObject *builtins)
{
	return watch_modules() && divert(builtins, "getattr", &real_getattr, getattr) &&
	       divert(builtins, "hasattr", &real_hasattr, hasattr) &&
	       divert(builtins, "dir", &real_dir, dir) &&
	       watch_getter(py.PyType_Type, "__dict__") &&
	       watch_getter(py.PyType_Type, "__doc__") &&
	       watch_getter(py.PyType_Type, "__annotations__") &&
	       watch_getter(py.PyFunction_Type, "__doc__") &&
	       watch_getter(py.PyFunction_Type, "__annotations__");
}
