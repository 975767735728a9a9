#include "recorder/moves.h"

#include "recorder/edges.h"
#include "recorder/text.h"

#include <stdio.h>

#define MAX_TWISTS 100

static void twist(uint64_t *state)
{
	for (size_t i = 0; i < TIA_TWISTER_WORDS; i++) {
		uint64_t bits = (state[i] & 0x80000000U) |
				(state[(i + 1) % TIA_TWISTER_WORDS] & 0x7fffffffU);
		state[i] = state[(i + 397) % TIA_TWISTER_WORDS] ^ bits >> 1 ^
			   (bits & 1 ? 0x9908b0dfU : 0);
	}
}

/* How many words have been drawn, or a negative number if it has been seeded. Uses `was` up. */
static long count_draws(TiaPosition *was, const TiaPosition *now)
{
	for (long twists = 0; twists < MAX_TWISTS; twists++, twist(was->words + 1))
		if (memcmp(was->words + 1, now->words + 1,
			   TIA_TWISTER_WORDS * sizeof *now->words) == 0)
			return twists * TIA_TWISTER_WORDS + (long)now->words[0] -
			       (long)was->words[0];
	return -1;
}

TIA_FUNCTION(advance)
{
	static TiaPosition was, now;
	PyObject *object, *before;
	if (!py.PyArg_ParseTuple(given, "OO!", &object, py.PyBytes_Type, &before))
		return NULL;
	tia_edges_begin(NULL);
	TiaMotion motion = tia_motion_of(object);
	now.count = 0;
	if (motion == TIA_ITERATOR || motion == TIA_TWISTER)
		tia_position_of(object, &now);
	ssize_t size = (ssize_t)(now.count * sizeof *now.words), old = py.PyBytes_Size(before);
	if (size == old && memcmp(now.words, py.PyBytes_AsString(before), size) == 0)
		return tia_none();
	memset(&was, 0, sizeof was);
	memcpy(was.words, py.PyBytes_AsString(before), old < size ? old : size);
	long draws = motion == TIA_TWISTER ? count_draws(&was, &now) : -1;
	uint64_t digest = 0;
	for (size_t i = 0; i < now.count; i++)
		digest =
			tia_pair(digest, now.words[i] - (motion == TIA_TWISTER ? 0 : was.words[i]));
	char effect[32];
	(void)snprintf(effect, sizeof effect, "%c%lx",
		       motion == TIA_TWISTER && draws < 0 ? '=' : '+',
		       draws < 0 ? (unsigned long)(digest & TIA_SHORT) : (unsigned long)draws);
	return py.Py_BuildValue("Ns", py.PyBytes_FromStringAndSize((const char *)now.words, size),
				effect);
}

const PyMethodDef tia_move_methods[] = {
	TIA_METHOD("advance", advance, METH_VARARGS),
	{0},
};
