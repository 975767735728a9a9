#include "recorder/spelled.h"

#include "recorder/run.h"
#include "recorder/table.h"
#include "recorder/text.h"

static TiaWords hashes;

static bool look_up(const char *name, bool may_add)
{
	uint64_t hash = tia_hash(TIA_HASH_START, name, strlen(name));
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only a key */
	return tia_words_get(&hashes, (const void *)(uintptr_t)(hash | 1), may_add) != NULL;
}

static void add_identifiers(PyObject *code, const char *member)
{
	TIA_OWNED items = tia_attribute(code, member);
	for (ssize_t i = 0; items && i < py.PyTuple_Size(items); i++) {
		PyObject *item = py.PyTuple_GetItem(items, i);
		if (item->type == py.PyUnicode_Type && py.PyUnicode_IsIdentifier(item) > 0 &&
		    tia_utf8(item))
			tia_self.run->has_gap |= !look_up(tia_utf8(item), true);
	}
}

void tia_spelled_add(PyObject *code)
{
	add_identifiers(code, "co_names");
	add_identifiers(code, "co_consts");
}

bool tia_is_spelled(const char *name)
{
	return name && look_up(name, false);
}

TIA_FUNCTION(is_spelled)
{
	return tia_share(tia_is_spelled(tia_utf8(given)) ? py._Py_TrueStruct : py._Py_FalseStruct);
}

const PyMethodDef tia_spelled_methods[] = {
	TIA_METHOD("is_spelled", is_spelled, METH_O),
	{0},
};
