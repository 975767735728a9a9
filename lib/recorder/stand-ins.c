#include "recorder/stand-ins.h"

#include "recorder/plugin.h"
#include "recorder/text.h"

static bool is_stand_in(PyObject *value)
{
	if (value->type != py.PyFunction_Type)
		return false;
	TIA_OWNED module = tia_attribute(value, "__module__");
	return tia_plugin_owns(tia_utf8(module));
}

static uint64_t digest_key(PyObject *key)
{
	TIA_OWNED name =
		key && key->type == py.PyFunction_Type ? tia_attribute(key, "__qualname__") : NULL;
	const char *text = tia_utf8(name ? name : key);
	return text ? tia_hash(TIA_HASH_START, text, strlen(text)) : TIA_HASH_START;
}

uint64_t tia_stand_in_at(const TiaHeld *held)
{
	if (!held->target)
		return 0;
	if (held->target->type != py.PyDict_Type)
		return is_stand_in(held->target) ? digest_key(held->key) : 0;
	uint64_t digest = 0;
	PyObject *key, *value;
	for (ssize_t at = 0; py.PyDict_Next(held->target, &at, &key, &value);)
		digest += is_stand_in(value) ? digest_key(key) : 0;
	return digest;
}
