#include "recorder/audit.h"

#include "recorder/codes.h"
#include "recorder/plugin.h"
#include "recorder/text.h"

static PyObject *last_of(PyObject *arguments)
{
	ssize_t count = py.PyTuple_Size(arguments);
	return count > 0 ? py.PyTuple_GetItem(arguments, count - 1) : py._Py_NoneStruct;
}

/* By these, an import can change more than its own process. */
static bool is_command(const char *event)
{
	return tia_equal(event, "os.system") || tia_equal(event, "socket.bind") ||
	       tia_equal(event, "socket.connect") || tia_equal(event, "subprocess.Popen");
}

int tia_audit(const char *event, PyObject *arguments)
{
	if (!tia_plugin.on_exec)
		return 0;
	if (tia_equal(event, "exec") && last_of(arguments)->type == py.PyCode_Type)
		return tia_plugin_tell(tia_plugin.on_exec, tia_share(arguments));
	/* A decorator may give a function an altered copy of its code. */
	if ((tia_equal(event, "function.__new__") || tia_equal(event, "object.__setattr__")) &&
	    last_of(arguments)->type == py.PyCode_Type && !tia_watch_of(last_of(arguments)))
		return tia_plugin_tell(tia_plugin.on_new_code,
				       py.Py_BuildValue("(O)", last_of(arguments)));
	if (tia_equal(event, "import") && py.PyTuple_Size(arguments) > 1 &&
	    py.PyTuple_GetItem(arguments, 1) != py._Py_NoneStruct)
		return tia_plugin_tell(tia_plugin.on_extension,
				       py.PyTuple_GetSlice(arguments, 0, 2));
	if (tia_is_in_body() && is_command(event))
		return tia_plugin_tell(tia_plugin.on_command,
				       py.Py_BuildValue("sO", event, arguments));
	return 0;
}
