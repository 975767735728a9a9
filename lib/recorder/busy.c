#include "recorder/busy.h"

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

const PyMethodDef tia_busy_methods[] = {
	TIA_METHOD("free_slots", free_slots, METH_NOARGS),
	TIA_METHOD("running_slots", running_slots, METH_NOARGS),
	{0},
};
