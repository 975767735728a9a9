#include "recorder/busy.h"

#include <string.h>

TiaBusy tia_busy = {.era = 1};

TIA_PROCEDURE(running_lanes)
{
	return py.Py_BuildValue("K", (unsigned long long)tia_busy.running);
}

TIA_PROCEDURE(free_lanes)
{
	if (!tia_busy.running) {
		tia_busy.taken = 0;
		tia_busy.era++;
	}
	return py.Py_BuildValue("i", !tia_busy.taken);
}

TIA_PROCEDURE(pause_lanes)
{
	PyObject *calls =
		py.PyBytes_FromStringAndSize((char *)tia_busy.calls, sizeof tia_busy.calls);
	memset(tia_busy.calls, 0, sizeof tia_busy.calls);
	tia_busy.running = 0;
	return calls;
}

TIA_FUNCTION(resume_lanes)
{
	unsigned calls[TIA_N_LANES];
	memcpy(calls, py.PyBytes_AsString(given), sizeof calls);
	for (unsigned lane = 0; lane < TIA_N_LANES; lane++)
		while (calls[lane]--)
			tia_busy_enter(lane);
	return tia_none();
}

const PyMethodDef tia_busy_methods[] = {
	TIA_METHOD("free_lanes", free_lanes, METH_NOARGS),
	TIA_METHOD("pause_lanes", pause_lanes, METH_NOARGS),
	TIA_METHOD("resume_lanes", resume_lanes, METH_O),
	TIA_METHOD("running_lanes", running_lanes, METH_NOARGS),
	{0},
};
