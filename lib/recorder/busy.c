#include "recorder/busy.h"

#include <string.h>

TiaBusy tia_busy = {.era = 1};

TIA_PROCEDURE(running_slots)
{
	return py.Py_BuildValue("K", (unsigned long long)tia_busy.running);
}

TIA_PROCEDURE(free_slots)
{
	if (!tia_busy.running) {
		tia_busy.taken = 0;
		tia_busy.era++;
	}
	return py.Py_BuildValue("i", !tia_busy.taken);
}

TIA_PROCEDURE(pause_slots)
{
	PyObject *calls =
		py.PyBytes_FromStringAndSize((char *)tia_busy.calls, sizeof tia_busy.calls);
	memset(tia_busy.calls, 0, sizeof tia_busy.calls);
	tia_busy.running = 0;
	return calls;
}

TIA_FUNCTION(resume_slots)
{
	unsigned calls[TIA_N_SLOTS];
	memcpy(calls, py.PyBytes_AsString(given), sizeof calls);
	for (unsigned slot = 0; slot < TIA_N_SLOTS; slot++)
		while (calls[slot]--)
			tia_busy_enter(slot);
	return tia_none();
}

const PyMethodDef tia_busy_methods[] = {
	TIA_METHOD("free_slots", free_slots, METH_NOARGS),
	TIA_METHOD("pause_slots", pause_slots, METH_NOARGS),
	TIA_METHOD("resume_slots", resume_slots, METH_O),
	TIA_METHOD("running_slots", running_slots, METH_NOARGS),
	{0},
};
