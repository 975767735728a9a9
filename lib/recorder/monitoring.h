#ifndef TIA_RECORDER_MONITORING_H
#define TIA_RECORDER_MONITORING_H

/* The recorder as a tool of sys.monitoring. Needs the GIL. */

#include "recorder/python.h"

/* As in sys.monitoring.events. */
enum {
	TIA_EVENT_START,
	TIA_EVENT_RESUME,
	TIA_EVENT_RETURN,
	TIA_EVENT_YIELD,
	TIA_EVENT_UNWIND,
	TIA_EVENT_THROW,
	TIA_N_EVENTS
};

static inline bool tia_has_monitoring(void)
{
	return py.minor >= 12;
}

/* Each callback has the name of its event, and must last. */
bool tia_monitoring_start(const PyMethodDef callbacks[TIA_N_EVENTS]);
/*
 * Asks for the starts of a code object, and perhaps its ends. With `again`, this turns events back
 * on that were disabled. It does nothing in a Python that has no sys.monitoring.
 */
void tia_monitoring_arm(PyObject *code, bool wants_ends, bool again);
/* What a callback returns to hear no more of that event there. A new reference. */
PyObject *tia_monitoring_disable(void);
/* Whether the recorder still has its tool id. */
bool tia_monitoring_is_ours(void);

#endif
