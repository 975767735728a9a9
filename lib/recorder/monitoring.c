#include "recorder/monitoring.h"

#include "recorder/run.h"
#include "recorder/text.h"

#define TOOL_NAME "git tia"

static PyObject *monitoring, *set_local_events, *disable;
static long events[TIA_N_EVENTS];
static int tool;

static bool succeeds(PyObject *result)
{
	py.Py_DecRef(result);
	if (!result)
		py.PyErr_Clear();
	return result;
}

static bool claim_tool(void)
{
	/* 0 and 1 are for debuggers and coverage.py, and Hypothesis takes 3. */
	static const int choices[] = {4, 5, 2};
	for (size_t i = 0; i < TIA_COUNT(choices); i++)
		if (succeeds(py.PyObject_CallMethod(monitoring, "use_tool_id", "is",
						    tool = choices[i], TOOL_NAME)))
			return true;
	return false;
}

bool tia_monitoring_start(const PyMethodDef callbacks[TIA_N_EVENTS])
{
	monitoring = tia_share(py.PySys_GetObject("monitoring"));
	set_local_events = tia_attribute(monitoring, "set_local_events");
	disable = tia_attribute(monitoring, "DISABLE");
	TIA_OWNED names = tia_attribute(monitoring, "events");
	if (!set_local_events || !disable || !claim_tool())
		return false;
	for (int i = 0; i < TIA_N_EVENTS; i++) {
		TIA_OWNED event = tia_attribute(names, callbacks[i].name);
		if (!event || !succeeds(py.PyObject_CallMethod(
				      monitoring, "register_callback", "iON", tool, event,
				      py.PyCFunction_NewEx(&callbacks[i], NULL, NULL))))
			return false;
		events[i] = py.PyLong_AsLong(event);
	}
	return succeeds(py.PyObject_CallMethod(monitoring, "set_events", "il", tool,
					       events[TIA_EVENT_UNWIND] | events[TIA_EVENT_THROW]));
}

/* restart_events() would arm code again too, but for every tool, and so disturb coverage.py. */
void tia_monitoring_arm(PyObject *code, bool wants_ends, bool again)
{
	if (!tia_has_monitoring())
		return;
	long wanted = events[TIA_EVENT_START] | events[TIA_EVENT_RESUME] |
		      (wants_ends ? events[TIA_EVENT_RETURN] | events[TIA_EVENT_YIELD] : 0);
	if ((again &&
	     !succeeds(py.PyObject_CallFunction(set_local_events, "iOi", tool, code, 0))) ||
	    !succeeds(py.PyObject_CallFunction(set_local_events, "iOl", tool, code, wanted)))
		tia_self.run->has_gap = true;
}

PyObject *tia_monitoring_disable(void)
{
	return tia_share(disable);
}

bool tia_monitoring_is_ours(void)
{
	TIA_OWNED name = py.PyObject_CallMethod(monitoring, "get_tool", "i", tool);
	py.PyErr_Clear();
	return tia_utf8(name) && tia_equal(tia_utf8(name), TOOL_NAME);
}
