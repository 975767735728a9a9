#include "recorder/stack.h"

#include "recorder/text.h"

#define WORD ((ssize_t)sizeof(void *))
/* From 3.14 on, a call keeps a flag in the lowest bits of its reference to its code. */
#define TAGS ((uintptr_t)3)

/* Where a search gives up. In each known release, it has ended before. */
#define THREAD_WORDS 16
#define CALL_WORDS 16
#define FRAME_WORDS_IN_3_10 96
#define CODE_WORDS 18

/* These are in the headers of the one release that needs each. */
#define CFRAME_IN_3_11_AND_3_12 (WORD == 8 ? 56 : 40)
#define LASTI_IN_3_10 (11 * WORD + 8)
#define CALL_IN_FRAME (3 * WORD)
#define STR_LENGTH (2 * WORD)
#define STR_STATE (4 * WORD)

/* Offsets in bytes. */
static struct {
	bool is_known;
	ssize_t top;	      /* in a thread's state, or in its _PyCFrame */
	ssize_t outer;	      /* in a call */
	ssize_t code;	      /* in a call */
	ssize_t globals;      /* in a call */
	ssize_t locals;	      /* in a call */
	ssize_t instruction;  /* in a call */
	ssize_t instructions; /* in a code object */
	ssize_t file;	      /* in a code object */
	ssize_t name;	      /* in a code object */
	ssize_t ascii;	      /* in a str of ASCII */
} layout;

static char *word_at(const void *base, ssize_t offset)
{
	return *(char *const *)((const char *)base + offset);
}

static char *untagged(char *word)
{
	return (char *)((uintptr_t)word & ~TAGS);
}

static ssize_t find_word(const void *base, ssize_t words, const void *wanted)
{
	for (ssize_t offset = 0; wanted && offset < words * WORD; offset += WORD)
		if (word_at(base, offset) && untagged(word_at(base, offset)) == wanted)
			return offset;
	return -1;
}

const TiaCall *tia_call_of(const PyObject *frame)
{
	return py.minor == 10 ? (const TiaCall *)frame
			      : (const TiaCall *)word_at(frame, CALL_IN_FRAME);
}

static const void *holder_of_top(const void *thread)
{
	return py.minor == 11 || py.minor == 12 ? word_at(thread, CFRAME_IN_3_11_AND_3_12) : thread;
}

PyObject *tia_call_code(const TiaCall *call)
{
	return (PyObject *)untagged(word_at(call, layout.code));
}

/* The interpreter puts calls of its own between those that come from C. */
static const TiaCall *first_real(const TiaCall *call)
{
	while (call && (!tia_call_code(call) || tia_call_code(call)->type != py.PyCode_Type))
		call = (const TiaCall *)word_at(call, layout.outer);
	return call;
}

const TiaCall *tia_stack_top(void)
{
	/* While Python ends, it frees the states of threads that are still running. */
	const void *thread = layout.is_known && py.Py_IsInitialized()
				     ? py.PyGILState_GetThisThreadState()
				     : NULL;
	return thread ? first_real((const TiaCall *)word_at(holder_of_top(thread), layout.top))
		      : NULL;
}

const TiaCall *tia_call_outer(const TiaCall *call)
{
	return first_real((const TiaCall *)word_at(call, layout.outer));
}

int tia_call_position(const TiaCall *call)
{
	if (py.minor == 10)
		return 2 * *(const int *)((const char *)call + LASTI_IN_3_10);
	return (int)(word_at(call, layout.instruction) - (char *)tia_call_code(call) -
		     layout.instructions);
}

PyObject *tia_call_globals(const TiaCall *call)
{
	return (PyObject *)word_at(call, layout.globals);
}

PyObject *tia_call_function(const TiaCall *call)
{
	return (PyObject *)untagged(word_at(call, layout.globals - WORD));
}

PyObject *tia_call_argument(const TiaCall *call, unsigned position)
{
	PyObject *argument = (PyObject *)untagged(
		word_at(call, layout.locals + (ssize_t)(position * sizeof(void *))));
	if (!argument || argument->type != py.PyCell_Type)
		return argument;
	/* An inner function uses it. */
	TIA_OWNED content = py.PyCell_Get(argument);
	return content;
}

static char *put_point(char *to, uint32_t point)
{
	/* That is how Python keeps a byte of a file's name that it cannot decode. */
	if (point < 0x80 || (point >= 0xdc80 && point <= 0xdcff)) {
		*to++ = (char)point;
		return to;
	}
	int more = 1 + (point >= 0x800) + (point >= 0x10000);
	*to++ = (char)(0xff80U >> more | point >> 6 * more);
	while (more--)
		*to++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return to;
}

static const char *text_of(const char *str, char *buffer, size_t size)
{
	const struct {
		unsigned interned : 2, width : 3, is_compact : 1, is_ascii : 1;
	} *state = (const void *)(str + STR_STATE);
	if (!state->is_compact)
		return "";
	if (state->is_ascii)
		return str + layout.ascii;
	const void *data = str + layout.ascii + (py.minor < 12 ? 3 : 2) * WORD;
	ssize_t length = *(const ssize_t *)(str + STR_LENGTH);
	char *end = buffer;
	for (ssize_t i = 0; i < length && end + sizeof(uint32_t) < buffer + size; i++)
		end = put_point(end, state->width == 1	 ? ((const uint8_t *)data)[i]
				     : state->width == 2 ? ((const uint16_t *)data)[i]
							 : ((const uint32_t *)data)[i]);
	*end = '\0';
	return buffer;
}

const char *tia_code_file(const PyObject *code, char *buffer, size_t size)
{
	return text_of(word_at(code, layout.file), buffer, size);
}

const char *tia_code_name(const PyObject *code, char *buffer, size_t size)
{
	return text_of(word_at(code, layout.name), buffer, size);
}

static bool learn_instruction(PyObject *frame, PyObject *code)
{
	TIA_OWNED position = tia_attribute(frame, "f_lasti");
	TIA_OWNED header = tia_attribute(code->type, "__basicsize__");
	if (!position || !header)
		return false;
	long wanted = py.PyLong_AsLong(position);
	layout.instructions = py.PyLong_AsLong(header);
	if (py.minor == 10)
		return tia_call_position(tia_call_of(frame)) == wanted;
	for (layout.instruction = 0; layout.instruction < CALL_WORDS * WORD;
	     layout.instruction += WORD)
		if (word_at(tia_call_of(frame), layout.instruction) ==
		    (char *)code + layout.instructions + wanted)
			return true;
	return false;
}

static bool learn_names(PyObject *code)
{
	TIA_OWNED file = tia_attribute(code, "co_filename");
	TIA_OWNED name = tia_attribute(code, "co_name");
	TIA_OWNED wide = py.Py_BuildValue("s", "\u00e9\u20ac");
	layout.file = find_word(code, CODE_WORDS, file);
	layout.name = find_word(code, CODE_WORDS, name);
	if (layout.file < 0 || layout.name < 0 || !wide || !tia_utf8(name))
		return false;
	layout.ascii = tia_utf8(name) - (const char *)name;
	char buffer[16];
	return tia_equal(tia_code_name(code, buffer, sizeof buffer), "inner") &&
	       tia_equal(text_of((const char *)wide, buffer, sizeof buffer), tia_utf8(wide));
}

static PyObject *measure(PyObject *module, PyObject *argument)
{
	(void)module;
	PyObject *frame = py.PyEval_GetFrame();
	TIA_OWNED outer = py.PyFrame_GetBack(frame);
	TIA_OWNED code = py.PyFrame_GetCode(frame);
	const void *holder = holder_of_top(py.PyGILState_GetThisThreadState());
	layout.top = find_word(holder, py.minor == 11 || py.minor == 12 ? 2 : THREAD_WORDS,
			       tia_call_of(frame));
	if (layout.top < 0)
		return tia_none();
	layout.code = find_word(tia_call_of(frame), CALL_WORDS, code);
	layout.outer = find_word(tia_call_of(frame), CALL_WORDS, tia_call_of(outer));
	TIA_OWNED globals = tia_attribute(frame, "f_globals");
	layout.globals = find_word(tia_call_of(frame), CALL_WORDS, globals);
	layout.locals = find_word(tia_call_of(frame),
				  py.minor == 10 ? FRAME_WORDS_IN_3_10 : CALL_WORDS, argument);
	layout.is_known = layout.globals >= 0 && layout.locals >= 0 && layout.code >= 0 &&
			  layout.outer >= 0 && learn_instruction(frame, code) && learn_names(code);
	return tia_none();
}

bool tia_stack_learn(void)
{
	static const PyMethodDef methods[] = {TIA_METHOD("measure", measure, METH_O), {0}};
	static const char source[] = "def outer():\n"
				     "    def inner(argument): probe.measure(argument)\n"
				     "    inner([])\n"
				     "outer()\n";
	if (layout.is_known)
		return true;
	TIA_OWNED probe = py.PyModule_New("probe");
	TIA_OWNED globals = probe && py.PyModule_AddFunctions(probe, methods) == 0
				    ? py.Py_BuildValue("{sO}", "probe", probe)
				    : NULL;
	py.Py_DecRef(globals ? py.PyRun_StringFlags(source, Py_file_input, globals, globals, NULL)
			     : NULL);
	py.PyErr_Clear();
	return layout.is_known;
}
