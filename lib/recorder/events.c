#include "recorder/events.h"

#include "recorder/codes.h"
#include "recorder/guard.h"
#include "recorder/memos.h"
#include "recorder/monitoring.h"
#include "recorder/text.h"
#include "recorder/wrappers.h"

#include <pthread.h>

static PyObject *answer(int wants_more, TiaWatch *watch, PyObject *code)
{
	if (wants_more || watch->is_wrapper)
		return wants_more < 0 ? NULL : tia_none();
	tia_code_disarm(watch, code);
	return tia_monitoring_disable();
}

#define CALLBACK(name)                                                                             \
	static PyObject *name(PyObject *self __attribute__((unused)), PyObject *const *given,      \
			      ssize_t count)

CALLBACK(on_start)
{
	TiaWatch *watch = count ? tia_watch_of(given[0]) : NULL;
	if (!watch)
		return tia_none();
	if (watch->is_wrapper)
		tia_wrapper_starts(tia_stack_top());
	if (tia_memos_look(watch) < 0)
		return NULL;
	/* If the events stop, the end of a body goes unseen, and its frame has to stay readable. */
	bool is_body = watch->role == TIA_CODE_CLASS || watch->role == TIA_CODE_MODULE;
	return answer(tia_code_starts(watch, given[0], watch->role ? tia_stack_top() : NULL,
				      is_body ? py.PyEval_GetFrame() : NULL),
		      watch, given[0]);
}

CALLBACK(on_resume)
{
	TiaWatch *watch = count ? tia_watch_of(given[0]) : NULL;
	if (!watch || !watch->awaits)
		return on_start(self, given, count);
	tia_code_hit(watch);
	return tia_none();
}

CALLBACK(on_end)
{
	TiaWatch *watch = count > 2 ? tia_watch_of(given[0]) : NULL;
	if (!watch || !watch->role)
		return tia_none();
	return answer(tia_code_ends(watch, tia_stack_top(), given[2], false), watch, given[0]);
}

CALLBACK(on_yield)
{
	const TiaWatch *watch = count ? tia_watch_of(given[0]) : NULL;
	return watch && watch->awaits ? tia_none() : on_end(self, given, count);
}

CALLBACK(on_unwind)
{
	TiaWatch *watch = count > 2 ? tia_watch_of(given[0]) : NULL;
	return watch && watch->role && tia_code_ends(watch, tia_stack_top(), given[2], true) < 0
		       ? NULL
		       : tia_none();
}

CALLBACK(on_throw)
{
	TiaWatch *watch = count ? tia_watch_of(given[0]) : NULL;
	if (watch && (watch->role == TIA_CODE_PLAIN || watch->role == TIA_CODE_FILLER))
		(watch->awaits ? tia_code_hit : tia_code_enter)(watch);
	return tia_none();
}

static bool start_monitoring(void)
{
	static const PyMethodDef callbacks[TIA_N_EVENTS] = {
		[TIA_EVENT_START] = TIA_METHOD("PY_START", on_start, METH_FASTCALL),
		[TIA_EVENT_RESUME] = TIA_METHOD("PY_RESUME", on_resume, METH_FASTCALL),
		[TIA_EVENT_RETURN] = TIA_METHOD("PY_RETURN", on_end, METH_FASTCALL),
		[TIA_EVENT_YIELD] = TIA_METHOD("PY_YIELD", on_yield, METH_FASTCALL),
		[TIA_EVENT_UNWIND] = TIA_METHOD("PY_UNWIND", on_unwind, METH_FASTCALL),
		[TIA_EVENT_THROW] = TIA_METHOD("PY_THROW", on_throw, METH_FASTCALL),
	};
	return tia_monitoring_start(callbacks);
}

static TiaEvaluator evaluate_next;
static PyObject *evaluate(void *thread, const TiaCall *call, int is_throwing);

/* The half of this thread's stack that Python calls are to leave alone. */
static _Thread_local struct {
	const char *bottom, *middle;
} reserve __attribute__((tls_model("initial-exec")));

static void find_reserve(void)
{
	pthread_attr_t attributes;
	void *bottom = &reserve;
	size_t size = 0;
	if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
		pthread_attr_getstack(&attributes, &bottom, &size);
		pthread_attr_destroy(&attributes);
	}
	reserve.bottom = bottom;
	reserve.middle = reserve.bottom + size / 2;
}

/* Without a hook, 3.11 needs no C stack for a call from Python to Python. */
static PyObject *evaluate_unseen(void *thread, const TiaCall *call, int is_throwing)
{
	void *interpreter = py.PyInterpreterState_Get();
	TIA_OBSERVE_QUICKLY ()
		tia_see("opaque", "a very deep recursion", TIA_REACH_OWN);
	py.set_evaluator(interpreter, evaluate_next);
	PyObject *result = evaluate_next(thread, call, is_throwing);
	py.set_evaluator(interpreter, evaluate);
	return result;
}

/* Returns `result`, or NULL if the plugin has raised in its turn. */
static PyObject *tell_end(TiaWatch *watch, const TiaCall *call, PyObject *result)
{
	PyObject *type, *error, *traceback;
	py.PyErr_Fetch(&type, &error, &traceback);
	if (type && watch->role == TIA_CODE_SPIED)
		py.PyErr_NormalizeException(&type, &error, &traceback);
	PyObject *outcome = result ? result : error ? error : py._Py_NoneStruct;
	if (tia_code_ends(watch, call, outcome, !result) >= 0) {
		py.PyErr_Restore(type, error, traceback);
		return result;
	}
	PyObject *dropped[] = {type, error, traceback, result};
	for (size_t i = 0; i < TIA_COUNT(dropped); i++)
		py.Py_DecRef(dropped[i]);
	return NULL;
}

/* 3.10 steps back, to repeat its instruction. */
static bool is_at_await(PyObject *code, const TiaCall *call)
{
	enum {
		YIELD_FROM = 72,
		YIELD_VALUE = 86,
		WIDTH = 2
	};
	int position = tia_call_position(call);
	TIA_OWNED bytes = position >= 0 ? tia_attribute(code, "co_code") : NULL;
	const char *instructions = bytes ? py.PyBytes_AsString(bytes) : NULL;
	if (!instructions)
		return false;
	if (py.minor > 10)
		return instructions[position] == YIELD_VALUE;
	return position + WIDTH < py.PyBytes_Size(bytes) &&
	       instructions[position + WIDTH] == YIELD_FROM;
}

static __attribute__((noinline)) PyObject *evaluate_with_end(TiaWatch *watch, void *thread,
							     const TiaCall *call, int is_throwing)
{
	TIA_OWNED code = tia_share(tia_call_code(call));
	if (is_throwing || (watch->awaits && is_at_await(code, call)))
		tia_code_hit(watch);
	else if (tia_memos_look(watch) < 0 || tia_code_starts(watch, code, call, NULL) < 0)
		return NULL;
	PyObject *result = evaluate_next(thread, call, is_throwing);
	bool goes_on = watch->awaits ? result && is_at_await(code, call) : is_throwing;
	return goes_on ? result : tell_end(watch, call, result);
}

static PyObject *evaluate(void *thread, const TiaCall *call, int is_throwing)
{
	const char *here = __builtin_frame_address(0);
	if (!reserve.bottom)
		find_reserve();
	if (here < reserve.middle && here > reserve.bottom && py.minor > 10)
		return evaluate_unseen(thread, call, is_throwing);
	TiaWatch *watch = tia_watch_of(tia_call_code(call));
	if (watch && watch->is_wrapper)
		tia_wrapper_starts(call);
	if (watch && watch->role)
		return evaluate_with_end(watch, thread, call, is_throwing);
	if (watch && !is_throwing && tia_memos_look(watch) < 0)
		return NULL;
	if (watch)
		tia_code_hit(watch);
	return evaluate_next(thread, call, is_throwing);
}

bool tia_events_start(void)
{
	if (tia_has_monitoring())
		return start_monitoring();
	if (!py.get_evaluator || !py.set_evaluator)
		return false;
	void *interpreter = py.PyInterpreterState_Get();
	evaluate_next = py.get_evaluator(interpreter);
	py.set_evaluator(interpreter, evaluate);
	return true;
}

bool tia_events_check(void)
{
	if (tia_has_monitoring())
		return tia_monitoring_is_ours();
	void *interpreter = py.PyInterpreterState_Get();
	TiaEvaluator now = py.get_evaluator(interpreter);
	if (now == evaluate_next)
		py.set_evaluator(interpreter, evaluate);
	return now == evaluate;
}
