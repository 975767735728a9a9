#include "recorder/memos.h"

#include "recorder/codes.h"
#include "recorder/edges.h"
#include "recorder/monitoring.h"
#include "recorder/plugin.h"
#include "recorder/text.h"

#define MAX_OPEN 8
#define MAX_NAME 128

/* A call of a descriptor's __get__. Its end is not seen, so these are only ever compared. */
typedef struct {
	const TiaCall *call;
	const PyObject *code, *getter, *owner;
	TiaLanes lane;
} Memo;

static _Thread_local struct {
	Memo items[MAX_OPEN];
	size_t count;
	uint32_t era;
} begun __attribute__((tls_model("initial-exec")));

static const Memo *memo_of(const TiaCall *call)
{
	for (size_t i = 0; begun.era == tia_busy.era && i < begun.count; i++)
		if (begun.items[i].call == call && begun.items[i].code == tia_call_code(call))
			return &begun.items[i];
	return NULL;
}

TiaLanes tia_memo_lanes(void)
{
	TiaLanes lanes = 0;
	for (const TiaCall *call = begun.count ? tia_stack_top() : NULL; call;
	     call = tia_call_outer(call))
		lanes |= memo_of(call) ? memo_of(call)->lane : 0;
	return lanes;
}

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

bool tia_memo_may_be_calling(void)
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
static int begin(Memo *memo, PyObject *owner, const char *name)
{
	TIA_OWNED lane = tia_plugin_call(tia_plugin.on_memo, py.Py_BuildValue("Os", owner, name));
	if (lane && lane != py._Py_NoneStruct) {
		memo->lane = (TiaLanes)1 << (unsigned long)py.PyLong_AsLong(lane) % TIA_N_LANES;
		tia_codes_rearm();
	}
	return lane ? 0 : -1;
}

int tia_memos_look(void)
{
	char buffer[MAX_NAME];
	Memo found[MAX_OPEN];
	size_t count = 0;
	const TiaCall *getter = tia_stack_top();
	for (const TiaCall *call; getter && count < MAX_OPEN && (call = tia_call_outer(getter));
	     getter = call) {
		PyObject *code = tia_call_code(call);
		if (!is_descriptors(call))
			continue;
		const char *name = tia_code_name(tia_call_code(getter), buffer, sizeof buffer);
		PyObject *owner = owner_of(call, getter, name);
		if (!owner)
			continue;
		const Memo *known = memo_of(call);
		bool is_known =
			known && known->owner == owner && known->getter == tia_call_code(getter);
		found[count] =
			is_known ? *known : (Memo){call, code, tia_call_code(getter), owner, 0};
		if (!is_known && begin(&found[count], owner, name) < 0)
			return -1;
		count++;
	}
	memcpy(begun.items, found, count * sizeof *found);
	begun.count = count;
	begun.era = tia_busy.era;
	return 0;
}
