#ifndef TIA_RECORDER_PYTHON_H
#define TIA_RECORDER_PYTHON_H

/*
 * As much of CPython's interface as the recorder needs. The functions are looked up in the running
 * process, so that one binary serves each release and loads into programs that have no Python.
 */

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* The start of each object, in the builds that have a GIL. */
typedef struct PyObject {
	ssize_t references;
	struct PyObject *type;
} PyObject;

typedef struct {
	const char *name;
	void (*function)(void);
	int flags;
	const char *doc;
} PyMethodDef;
#define METH_VARARGS 0x1
#define METH_KEYWORDS 0x2
#define METH_NOARGS 0x4
#define METH_O 0x8
#define METH_FASTCALL 0x80
#define TIA_METHOD(name, function, flags)                                                          \
	{                                                                                          \
		name, (void (*)(void))(function), flags, NULL                                      \
	}

typedef struct {
	int slot;
	void *function;
} PyType_Slot;
#define Py_mp_subscript 5
#define Py_tp_iter 62

typedef struct {
	const char *name;
	int basic_size;
	int item_size;
	unsigned flags;
	PyType_Slot *slots;
} PyType_Spec;

typedef struct {
	const char *name;
	PyObject *(*get)(PyObject *object, void *closure);
	int (*set)(PyObject *object, PyObject *value, void *closure);
	const char *doc;
	void *closure;
} PyGetSetDef;

/* A class. From version_tag on, classes.c proves this layout on a probe before it relies on it. */
typedef struct {
	PyObject base;
	ssize_t size;
	const char *name;
	void *unused_before_repr[7];
	PyObject *(*repr)(PyObject *object);
	void *as_number;
	struct {
		void *unused_before_contains[7];
		int (*contains)(PyObject *object, PyObject *key);
	} * as_sequence;
	struct {
		ssize_t (*length)(PyObject *object);
		PyObject *(*subscript)(PyObject *object, PyObject *key);
	} * as_mapping;
	void *hash, *call, *str;
	PyObject *(*getattro)(PyObject *object, PyObject *name);
	int (*setattro)(PyObject *object, PyObject *name, PyObject *value);
	void *buffer;
	unsigned long flags;
	void *doc, *traverse, *clear;
	PyObject *(*compare)(PyObject *object, PyObject *other, int operation);
	ssize_t weak_list_offset;
	PyObject *(*iter)(PyObject *object);
	void *next, *methods, *members, *getters;
	PyObject *first_base;
	void *unused_before_subclasses[12];
	PyObject *subclasses; /* for a class on the heap, a dict of weak references, or NULL */
	void *weak_list, *del;
	unsigned version_tag;
	void *finalize, *vectorcall;
	unsigned char watched;
	unsigned short versions_used; /* from 3.13 on */
} PyTypeObject;
#define Py_TPFLAGS_HEAPTYPE (1UL << 9)
#define Py_TPFLAGS_TYPE_SUBCLASS (1UL << 31)

/* The start of a built-in function. */
typedef struct {
	PyObject base;
	const PyMethodDef *definition;
	PyObject *self, *module, *weak_list;
	void *vectorcall;
} PyCFunctionObject;

/* The start of what a class of C code has for a getter, or for a special method. */
typedef struct {
	PyObject base;
	PyObject *type, *name, *qualified_name;
	void *definition;
	void *function; /* of a special method */
} PyDescrObject;

#define Py_file_input 257

struct TiaCall;
typedef PyObject *(*TiaEvaluator)(void *thread, const struct TiaCall *call, int is_throwing);
typedef int (*TiaAuditHook)(const char *event, PyObject *arguments, void *data);

#define TIA_PYTHON_FUNCTIONS(X)                                                                    \
	X(int, PyArg_ParseTuple, PyObject *, const char *, ...)                                    \
	X(int, PyArg_ParseTupleAndKeywords, PyObject *, PyObject *, const char *, char **, ...)    \
	X(PyObject *, PyBytes_FromStringAndSize, const char *, ssize_t)                            \
	X(PyObject *, PyDescr_NewMember, PyObject *, void *)                                       \
	X(double, PyFloat_AsDouble, PyObject *)                                                    \
	X(long long, PyLong_AsLongLongAndOverflow, PyObject *, int *)                              \
	X(void *, PyModule_GetDef, PyObject *)                                                     \
	X(PyObject *, PyModule_GetDict, PyObject *)                                                \
	X(PyObject *, PyNumber_ToBase, PyObject *, int)                                            \
	X(PyObject *, PyUnicode_AsEncodedString, PyObject *, const char *, const char *)           \
	X(const char *, PyUnicode_AsUTF8AndSize, PyObject *, ssize_t *)                            \
	X(PyObject *, PyUnicode_InternFromString, const char *)                                    \
	X(PyObject *, PyWeakref_NewRef, PyObject *, PyObject *)                                    \
	X(PyObject *, _PyType_Lookup, PyObject *, PyObject *)                                      \
	X(char *, PyBytes_AsString, PyObject *)                                                    \
	X(ssize_t, PyBytes_Size, PyObject *)                                                       \
	X(PyObject *, PyCFunction_NewEx, const PyMethodDef *, PyObject *, PyObject *)              \
	X(PyObject *, PyCell_Get, PyObject *)                                                      \
	X(int, PyCode_Addr2Line, PyObject *, int)                                                  \
	X(PyObject *, PyDescr_NewGetSet, PyObject *, PyGetSetDef *)                                \
	X(PyObject *, PyDict_GetItem, PyObject *, PyObject *)                                      \
	X(PyObject *, PyDict_GetItemString, PyObject *, const char *)                              \
	X(int, PyDict_Next, PyObject *, ssize_t *, PyObject **, PyObject **)                       \
	X(int, PyDict_SetItemString, PyObject *, const char *, PyObject *)                         \
	X(int, PyErr_CheckSignals, void)                                                           \
	X(void, PyErr_Clear, void)                                                                 \
	X(void, PyErr_Fetch, PyObject **, PyObject **, PyObject **)                                \
	X(void, PyErr_NormalizeException, PyObject **, PyObject **, PyObject **)                   \
	X(PyObject *, PyErr_Occurred, void)                                                        \
	X(void, PyErr_Restore, PyObject *, PyObject *, PyObject *)                                 \
	X(PyObject *, PyEval_GetFrame, void)                                                       \
	X(PyObject *, PyFrame_GetBack, PyObject *)                                                 \
	X(PyObject *, PyFrame_GetCode, PyObject *)                                                 \
	X(int, PyGC_Disable, void)                                                                 \
	X(int, PyGC_Enable, void)                                                                  \
	X(void *, PyGILState_GetThisThreadState, void)                                             \
	X(PyObject *, PyImport_GetModuleDict, void)                                                \
	X(void *, PyInterpreterState_Get, void)                                                    \
	X(void *, PyInterpreterState_Main, void)                                                   \
	X(PyObject *, PyIter_Next, PyObject *)                                                     \
	X(int, PyList_Append, PyObject *, PyObject *)                                              \
	X(PyObject *, PyList_GetItem, PyObject *, ssize_t)                                         \
	X(PyObject *, PyList_New, ssize_t)                                                         \
	X(ssize_t, PyList_Size, PyObject *)                                                        \
	X(long, PyLong_AsLong, PyObject *)                                                         \
	X(PyObject *, PyMapping_GetItemString, PyObject *, const char *)                           \
	X(int, PyModule_AddFunctions, PyObject *, const PyMethodDef *)                             \
	X(PyObject *, PyModule_New, const char *)                                                  \
	X(void, PyOS_AfterFork_Child, void)                                                        \
	X(void, PyOS_AfterFork_Parent, void)                                                       \
	X(void, PyOS_BeforeFork, void)                                                             \
	X(PyObject *, PyObject_Call, PyObject *, PyObject *, PyObject *)                           \
	X(PyObject *, PyObject_CallFunction, PyObject *, const char *, ...)                        \
	X(PyObject *, PyObject_CallMethod, PyObject *, const char *, const char *, ...)            \
	X(PyObject *, PyObject_GenericGetDict, PyObject *, void *)                                 \
	X(PyObject *, PyObject_GetAttrString, PyObject *, const char *)                            \
	X(PyObject *, PyObject_GetIter, PyObject *)                                                \
	X(PyObject *, PyObject_Repr, PyObject *)                                                   \
	X(int, PyObject_SetAttrString, PyObject *, const char *, PyObject *)                       \
	X(PyObject *, PyRun_StringFlags, const char *, int, PyObject *, PyObject *, void *)        \
	X(int, PySet_Contains, PyObject *, PyObject *)                                             \
	X(PyObject *, PyErr_NoMemory, void)                                                        \
	X(int, PySys_AddAuditHook, TiaAuditHook, void *)                                           \
	X(PyObject *, PySys_GetObject, const char *)                                               \
	X(PyObject *, PyTuple_GetItem, PyObject *, ssize_t)                                        \
	X(PyObject *, PyTuple_GetSlice, PyObject *, ssize_t, ssize_t)                              \
	X(ssize_t, PyTuple_Size, PyObject *)                                                       \
	X(PyObject *, PyType_FromSpecWithBases, PyType_Spec *, PyObject *)                         \
	X(void *, PyType_GetSlot, PyObject *, int)                                                 \
	X(int, PyType_IsSubtype, PyObject *, PyObject *)                                           \
	X(void, PyType_Modified, PyObject *)                                                       \
	X(const char *, PyUnicode_AsUTF8, PyObject *)                                              \
	X(PyObject *, PyUnicode_DecodeFSDefault, const char *)                                     \
	X(int, PyUnicode_FSConverter, PyObject *, void *)                                          \
	X(PyObject *, PyUnicode_FromStringAndSize, const char *, ssize_t)                          \
	X(int, PyUnicode_IsIdentifier, PyObject *)                                                 \
	X(PyObject *, Py_BuildValue, const char *, ...)                                            \
	X(void, Py_DecRef, PyObject *)                                                             \
	X(int, Py_GetRecursionLimit, void)                                                         \
	X(const char *, Py_GetVersion, void)                                                       \
	X(void, Py_IncRef, PyObject *)                                                             \
	X(int, Py_IsInitialized, void)                                                             \
	X(void, Py_SetRecursionLimit, int)

#define TIA_PYTHON_OBJECTS(X)                                                                      \
	X(PyBaseObject_Type)                                                                       \
	X(PyBool_Type)                                                                             \
	X(PyGetSetDescr_Type)                                                                      \
	X(PyFloat_Type)                                                                            \
	X(PyFrozenSet_Type)                                                                        \
	X(PyFunction_Type)                                                                         \
	X(PyLong_Type)                                                                             \
	X(PyMethod_Type)                                                                           \
	X(PyModule_Type)                                                                           \
	X(PyTuple_Type)                                                                            \
	X(_Py_FalseStruct)                                                                         \
	X(PyBytes_Type)                                                                            \
	X(PyCFunction_Type)                                                                        \
	X(PyCell_Type)                                                                             \
	X(PyCode_Type)                                                                             \
	X(PyDict_Type)                                                                             \
	X(PyList_Type)                                                                             \
	X(PySet_Type)                                                                              \
	X(PyTraceBack_Type)                                                                        \
	X(PyType_Type)                                                                             \
	X(PyUnicode_Type)                                                                          \
	X(_Py_NoneStruct)                                                                          \
	X(_Py_TrueStruct)

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare members */
#define TIA_DECLARE_FUNCTION(type, name, ...) type (*name)(__VA_ARGS__);
#define TIA_DECLARE_OBJECT(name) PyObject *name;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
	int minor; /* as in 3.13; 0 if the process has no Python that the recorder fits */
	TIA_PYTHON_FUNCTIONS(TIA_DECLARE_FUNCTION)
	TIA_PYTHON_OBJECTS(TIA_DECLARE_OBJECT)
	/* The names of these differ between releases. */
	ssize_t (*request_code_extra)(void (*free_extra)(void *extra));
	int (*get_code_extra)(PyObject *code, ssize_t index, void **extra);
	int (*set_code_extra)(PyObject *code, ssize_t index, void *extra);
	/* Some releases lack these. */
	void (*enter_tracing)(void *thread);
	void (*leave_tracing)(void *thread);
	int (*add_dict_watcher)(int (*callback)(int event, PyObject *dict, PyObject *key,
						PyObject *value));
	int (*watch_dict)(int watcher, PyObject *dict);
	TiaEvaluator (*get_evaluator)(void *interpreter);
	void (*set_evaluator)(void *interpreter, TiaEvaluator evaluator);
} TiaPython;

extern TiaPython py;

typedef struct {
	PyObject base;
	PyObject *referent; /* None once that is gone */
} TiaWeakReference;

/* Fills in `py`. */
void tia_python_find(void);

/* Each starts a function that Python can call: with its arguments in `given`, or with none. */
#define TIA_FUNCTION(name)                                                                         \
	static PyObject *name(PyObject *module __attribute__((unused)), PyObject *given)
#define TIA_PROCEDURE(name)                                                                        \
	static PyObject *name(PyObject *module __attribute__((unused)),                            \
			      PyObject *given __attribute__((unused)))

/* The rest needs the GIL. */

static inline void tia_release(PyObject **object)
{
	py.Py_DecRef(*object);
}
/* Declares a reference that is given up at the end of its scope. */
#define TIA_OWNED __attribute__((cleanup(tia_release))) PyObject *

/* Built-in types are shared with subinterpreters, whose objects must not meet ours. */
static inline bool tia_in_main_interpreter(void)
{
	return py.Py_IsInitialized() && py.PyInterpreterState_Get() == py.PyInterpreterState_Main();
}

/* Returns a new reference. */
static inline PyObject *tia_share(PyObject *object)
{
	py.Py_IncRef(object);
	return object;
}

static inline PyObject *tia_none(void)
{
	return tia_share(py._Py_NoneStruct);
}

static inline bool tia_is_class(const PyObject *object)
{
	return ((const PyTypeObject *)object->type)->flags & Py_TPFLAGS_TYPE_SUBCLASS;
}

/* None of these raises. They return NULL in its place, as they do if they are given NULL. */
PyObject *tia_attribute(PyObject *object, const char *name);
/* A local variable of a frame. */
PyObject *tia_local(PyObject *frame, const char *name);
/* A plain str or bytes as the bytes that the C library would get. */
PyObject *tia_encode(PyObject *text);
/* Borrows the text of a plain str. */
const char *tia_utf8(PyObject *text);

#endif
