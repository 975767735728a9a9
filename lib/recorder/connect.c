#include "recorder/connect.h"

#include "recorder/codes.h"
#include "recorder/events.h"
#include "recorder/imports.h"
#include "recorder/lookups.h"
#include "recorder/plugin.h"
#include "recorder/reads.h"
#include "recorder/run.h"

TIA_FUNCTION(connect_plugin)
{
	TiaPlugin plugin;
	bool is_whole = true;
#define TAKE_MEMBER(name)                                                                          \
	is_whole &= !!(plugin.name = tia_share(py.PyDict_GetItemString(given, #name)));
	TIA_PLUGIN_MEMBERS(TAKE_MEMBER)
	tia_plugin_prepare();
	PyObject *builtins = py.PyDict_GetItemString(py.PyImport_GetModuleDict(), "builtins");
	is_whole = is_whole && tia_codes_start() && tia_events_start();
	if (is_whole)
		tia_plugin = plugin;
	if (!is_whole || !tia_imports_start(builtins) || !tia_lookups_start(builtins))
		tia_self.run->has_gap = true;
	py.PyErr_Clear();
	return py.Py_BuildValue("i", is_whole);
}

TIA_PROCEDURE(is_watching)
{
	bool sees_reads = tia_reads_check();
	return py.Py_BuildValue("i", !tia_plugin.on_exec || (tia_events_check() && sees_reads));
}

const PyMethodDef tia_connect_methods[] = {
	TIA_METHOD("connect", connect_plugin, METH_O),
	TIA_METHOD("is_watching", is_watching, METH_NOARGS),
	{0},
};
