#include "recorder/memos.h"

#include "recorder/edges.h"
#include "recorder/memo-lanes.h"
#include "recorder/monitoring.h"
#include "recorder/plugin.h"
#include "recorder/run.h"
#include "recorder/text.h"

#define MAX_NAME 128

static bool is_projects(const TiaCall *call)
{
	const TiaWatch *watch = tia_watch_of(tia_call_code(call));
	return watch && watch->is_outlined;
}

static bool is_descriptors(const TiaCall *call)
{
	char buffer[MAX_NAME];
	const char *name = tia_code_name(tia_call_code(call), buffer, sizeof buffer);
	return *name == '_' && tia_equal(name, "__get__");
}

/* A quicker test, of only the libraries' calls that lead to this start. */
static bool may_be_in_memo(void)
{
	/* From 3.12 on, the function that starts is on the stack already. */
	const TiaCall *call = tia_stack_top();
	for (call = call && tia_has_monitoring() ? tia_call_outer(call) : call;
	     call && !is_projects(call); call = tia_call_outer(call))
		if (is_descriptors(call))
			return true;
	return false;
}

/* If `call` is that of a library's descriptor to the getter of its own name, their object. */
static PyObject *owner_of(const TiaCall *call, const TiaCall *getter, const char *name)
{
	if (is_projects(call) || is_projects(getter))
		return NULL;
	TIA_OWNED count = tia_attribute(tia_call_code(call), "co_argcount");
	PyObject *owner = count && py.PyLong_AsLong(count) > 1 ? tia_call_argument(call, 1) : NULL;
	return owner && tia_member_of(owner, name) == tia_call_argument(call, 0) ? owner : NULL;
}

/* Leaves the lane empty if the plugin does not want it. */
static int begin(TiaMemo *memo, PyObject *owner, const char *name)
{
	TIA_OWNED lane = tia_plugin_call(tia_plugin.on_memo, py.Py_BuildValue("Os", owner, name));
	if (lane && lane != py._Py_NoneStruct) {
		memo->lane = (TiaLanes)1 << (unsigned long)py.PyLong_AsLong(lane) % TIA_N_LANES;
		tia_codes_rearm();
	}
	return lane ? 0 : -1;
}

static int look(void)
{
	char buffer[MAX_NAME];
	TiaMemo found[TIA_MAX_MEMOS];
	size_t count = 0;
	const TiaCall *getter = tia_stack_top();
	for (const TiaCall *call;
	     getter && count < TIA_MAX_MEMOS && (call = tia_call_outer(getter)); getter = call) {
		PyObject *code = tia_call_code(call);
		if (!is_descriptors(call))
			continue;
		const char *name = tia_code_name(tia_call_code(getter), buffer, sizeof buffer);
		PyObject *owner = owner_of(call, getter, name);
		if (!owner)
			continue;
		const TiaMemo *known = tia_memo_of(call);
		bool is_known =
			known && known->owner == owner && known->getter == tia_call_code(getter);
		found[count] =
			is_known ? *known : (TiaMemo){call, code, tia_call_code(getter), owner, 0};
		if (!is_known && begin(&found[count], owner, name) < 0)
			return -1;
		count++;
	}
	tia_memos_set(found, count);
	return 0;
}

int tia_memos_look(const TiaWatch *watch)
{
	bool is_function = watch->role == TIA_CODE_PLAIN || watch->role == TIA_CODE_FILLER;
	if (!watch->is_outlined || !is_function || tia_self.role != TIA_ROLE_PYTEST ||
	    tia_is_in_body())
		return 0;
	bool is_news = !watch->sighting || tia_sighting_is_due(watch->sighting);
	return is_news || may_be_in_memo() ? look() : 0;
}
