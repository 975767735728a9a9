#include "recorder/graph.h"

#include "recorder/text.h"

#include <pthread.h>
#include <stdlib.h>

#define SEARCHES_WITHOUT_TABLE 16
#define MAX_ITEM 64
#define DIGITS "0123456789"

/* What describe() has said of a class. */
typedef struct {
	uint32_t part;
	PyObject *contents;   /* gives what an instance holds besides its attributes, or None */
	PyObject *attributes; /* gives those as a dict; None for its own dict, False for none */
	bool has_identity;
} Kind;

enum {
	LABEL_KIND = 1,
	LABEL_CONTENTS,
	LABEL_ITEM,
	LABEL_POSITION,
	LABEL_IDENTITY,
	LABEL_ADDRESS,
};

void *tia_graph_grow(TiaGraph *graph, TiaList *list, size_t item_size)
{
	static uint64_t nowhere[MAX_ITEM / sizeof(uint64_t)];
	void *place = tia_list_add(list, item_size);
	graph->has_failed |= !place;
	return place ? place : nowhere;
}

static uint64_t *word_of(TiaGraph *graph, TiaWords *words, const void *address)
{
	static uint64_t nowhere;
	uint64_t *word = tia_words_get(words, address, true);
	graph->has_failed |= !word;
	return word ? word : &nowhere;
}

static PyObject *checked(TiaGraph *graph, PyObject *result)
{
	graph->has_failed |= !result;
	if (!result)
		py.PyErr_Clear();
	return result ? result : py._Py_NoneStruct;
}

/* The result is never released, so that no other object gets its address. */
static PyObject *call(TiaGraph *graph, PyObject *function, PyObject *argument)
{
	return checked(graph, py.PyObject_CallFunction(function, "(O)", argument));
}

/* Few programs keep addresses, and a table of all objects is costly. */
static bool is_address(TiaGraph *graph, unsigned long long number)
{
	/* The id of a thread is one too. */
	if (number == (uintptr_t)pthread_self())
		return true;
	if (number < graph->lowest_address || number > graph->highest_address ||
	    number % sizeof(void *))
		return false;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only looked up */
	const void *address = (void *)number;
	if (++graph->n_searches > SEARCHES_WITHOUT_TABLE)
		return tia_words_get(&graph->addresses, address, false);
	bool is_found = false;
	for (ssize_t i = 0, count = py.PyList_Size(graph->alive); i < count; i++) {
		const PyObject *object = py.PyList_GetItem(graph->alive, i);
		is_found |= object == address;
		if (graph->n_searches == SEARCHES_WITHOUT_TABLE)
			word_of(graph, &graph->addresses, object);
	}
	return is_found;
}

/* The length of the folder or the address that text starts with, or 0. Text ends in a NUL. */
static size_t match_local(TiaGraph *graph, const char *text, uint64_t *digest)
{
	if (*text == '/') {
		for (ssize_t i = 0; i < py.PyList_Size(graph->folders); i++) {
			PyObject *pair = py.PyList_GetItem(graph->folders, i);
			const char *folder = py.PyBytes_AsString(py.PyTuple_GetItem(pair, 0));
			if (tia_after(text, folder)) {
				*digest = tia_pair(*digest,
						   py.PyLong_AsLong(py.PyTuple_GetItem(pair, 1)));
				return strlen(folder);
			}
		}
		return 0;
	}
	char *end;
	if (!is_address(graph, strtoull(text, &end, tia_after(text, "0x") ? 16 : 10)))
		return 0;
	*digest = tia_pair(*digest, LABEL_ADDRESS);
	return end - text;
}

/* Folders and addresses differ between two runs of the same code. */
static uint64_t digest_text(TiaGraph *graph, const char *text, size_t length)
{
	uint64_t digest = TIA_HASH_START;
	for (const char *end = text + length; text < end;) {
		size_t plain = strcspn(text, "/" DIGITS);
		digest = tia_hash(digest, text, plain);
		if ((text += plain) == end)
			break;
		size_t digits = strspn(text, DIGITS);
		bool may_match = *text == '/' || digits > 6 || tia_after(text, "0x");
		size_t matched = may_match ? match_local(graph, text, &digest) : 0;
		if (!matched)
			digest = tia_hash(digest, text, matched = digits ? digits : 1);
		text += matched;
	}
	return digest;
}

static uint64_t digest_string(TiaGraph *graph, PyObject *string)
{
	ssize_t length;
	const char *text = py.PyUnicode_AsUTF8AndSize(string, &length);
	if (text)
		return digest_text(graph, text, length);
	py.PyErr_Clear();
	TIA_OWNED bytes = py.PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass");
	graph->has_failed |= !bytes;
	return bytes ? digest_text(graph, py.PyBytes_AsString(bytes), py.PyBytes_Size(bytes)) : 0;
}

static uint64_t digest_integer(TiaGraph *graph, PyObject *integer)
{
	int has_overflowed;
	long long number = py.PyLong_AsLongLongAndOverflow(integer, &has_overflowed);
	if (!has_overflowed)
		return number > 0 && is_address(graph, number) ? tia_mix(LABEL_ADDRESS)
							       : (uint64_t)number;
	TIA_OWNED digits = py.PyNumber_ToBase(integer, 2);
	const char *text = tia_utf8(digits);
	graph->has_failed |= !text;
	return text ? tia_hash(TIA_HASH_START, text, strlen(text)) : 0;
}

static uint32_t part_named(TiaGraph *graph, PyObject *name)
{
	uint32_t *number =
		tia_utf8(name) ? tia_table_get(&graph->part_numbers, tia_utf8(name), sizeof *number)
			       : NULL;
	if (number && !*number) {
		*(const char **)tia_graph_grow(graph, &graph->parts, sizeof(char *)) =
			tia_table_key(number, sizeof *number);
		*number = graph->parts.count;
	}
	return number ? *number : 0;
}

static const Kind *kind_of(TiaGraph *graph, PyObject *class)
{
	static const Kind unknown;
	const uint64_t *known = tia_words_get(&graph->kinds, class, false);
	if (known)
		return (const Kind *)*known; /* NOLINT(performance-no-int-to-ptr) */
	Kind *kind = tia_allocate(sizeof *kind);
	PyObject *part, *answer = call(graph, graph->describe, class);
	int has_identity;
	if (!kind || graph->has_failed ||
	    !py.PyArg_ParseTuple(answer, "OOOp", &part, &kind->contents, &kind->attributes,
				 &has_identity)) {
		checked(graph, NULL);
		return &unknown;
	}
	kind->part = part_named(graph, part);
	kind->has_identity = has_identity;
	*word_of(graph, &graph->kinds, tia_share(class)) = (uintptr_t)kind;
	return kind;
}

static bool is_container(const PyObject *type)
{
	return type == py.PyDict_Type || type == py.PyList_Type || type == py.PySet_Type;
}

/* The digest of a value that is named, or 0. */
static uint64_t name_of(TiaGraph *graph, PyObject *value)
{
	const uint64_t *known = tia_words_get(&graph->names, value, false);
	if (known || !(tia_is_class(value) || value->type == py.PyCode_Type))
		return known ? *known : 0;
	PyObject *name = call(graph, graph->identify, value);
	uint64_t digest = name->type == py.PyUnicode_Type ? digest_string(graph, name) | 1 : 0;
	return *word_of(graph, &graph->names, tia_share(value)) = digest;
}

bool tia_graph_atom(TiaGraph *graph, PyObject *value, uint64_t *digest)
{
	const PyObject *type = value->type;
	if (type == py.PyUnicode_Type) {
		*digest = tia_pair('s', digest_string(graph, value));
	} else if (type == py.PyLong_Type) {
		*digest = tia_pair('i', digest_integer(graph, value));
	} else if (type == py.PyBool_Type || value == py._Py_NoneStruct) {
		*digest = tia_pair(type == py.PyBool_Type, value == py._Py_TrueStruct);
	} else if (type == py.PyFloat_Type) {
		double number = py.PyFloat_AsDouble(value);
		*digest = tia_hash('f', (const char *)&number, sizeof number);
	} else if (type == py.PyBytes_Type) {
		*digest = tia_pair('b', digest_text(graph, py.PyBytes_AsString(value),
						    py.PyBytes_Size(value)));
	} else {
		return (*digest = name_of(graph, value));
	}
	return true;
}

static uint32_t node_of(TiaGraph *graph, PyObject *value)
{
	uint64_t *number = word_of(graph, &graph->numbers, value);
	if (!*number) {
		*(TiaNode *)tia_graph_grow(graph, &graph->nodes, sizeof(TiaNode)) =
			(TiaNode){.object = tia_share(value)};
		*number = graph->nodes.count;
	}
	return *number - 1;
}

static void hold(TiaGraph *graph, TiaNode *node, uint64_t label, PyObject *value, bool is_attribute)
{
	uint64_t digest;
	if (tia_graph_atom(graph, value, &digest))
		*(is_attribute ? &node->attributes : &node->own) += tia_pair(label, digest);
	else
		*(TiaEdge *)tia_graph_grow(graph, &graph->edges, sizeof(TiaEdge)) =
			(TiaEdge){label, node_of(graph, value), is_attribute};
}

static uint64_t position(ssize_t index)
{
	return tia_pair(LABEL_POSITION, index);
}

/* The order of attributes tells only which lazy ones were asked for first. */
static void hold_items(TiaGraph *graph, TiaNode *node, PyObject *dict, bool are_attributes)
{
	bool is_apart = are_attributes && node->part;
	PyObject *key, *value;
	for (ssize_t at = 0, index = 0; py.PyDict_Next(dict, &at, &key, &value); index++) {
		uint64_t label;
		bool is_atom = tia_graph_atom(graph, key, &label);
		if (!are_attributes || !is_atom)
			hold(graph, node, position(index), key, is_apart);
		hold(graph, node, is_atom ? label : ~position(index), value, is_apart);
	}
}

static void hold_members(TiaGraph *graph, TiaNode *node, bool is_ordered)
{
	TIA_OWNED items = py.PyObject_GetIter(node->object);
	ssize_t index = 0;
	for (PyObject *item; items && (item = py.PyIter_Next(items)); py.Py_DecRef(item))
		hold(graph, node, is_ordered ? position(index++) : LABEL_ITEM, item, false);
	checked(graph, py.PyErr_Occurred() ? NULL : items);
}

static void hold_function(TiaGraph *graph, TiaNode *node)
{
	static const char *const names[] = {"__closure__",    "__code__",   "__defaults__",
					    "__kwdefaults__", "__module__", "__name__"};
	for (size_t i = 0; i < TIA_COUNT(names); i++) {
		TIA_OWNED value = tia_attribute(node->object, names[i]);
		if (value)
			hold(graph, node, position((ssize_t)i), value, false);
	}
	TIA_OWNED attributes = py.PyObject_GenericGetDict(node->object, NULL);
	if (attributes)
		hold_items(graph, node, attributes, true);
}

static void hold_instance(TiaGraph *graph, TiaNode *node)
{
	PyObject *object = node->object;
	const Kind *kind = kind_of(graph, object->type);
	if (graph->has_failed)
		return;
	node->part = kind->part;
	if (kind->contents != py._Py_NoneStruct)
		hold(graph, node, LABEL_CONTENTS, call(graph, kind->contents, object), false);
	if (kind->attributes == py._Py_FalseStruct)
		return;
	PyObject *attributes = kind->attributes == py._Py_NoneStruct
				       ? py.PyObject_GenericGetDict(object, NULL)
				       : call(graph, kind->attributes, object);
	py.PyErr_Clear();
	if (attributes && py.PyType_IsSubtype(attributes->type, py.PyDict_Type))
		hold_items(graph, node, attributes, true);
}

/* Works on a copy, since the nodes move as more are added. */
static void expand(TiaGraph *graph, size_t index)
{
	TiaNode node = *tia_graph_node(graph, index);
	PyObject *object = node.object, *type = object->type;
	const uint64_t *label = tia_words_get(&graph->labels, object, false);
	node.own = label ? tia_pair(LABEL_IDENTITY, *label) : 0;
	node.first_edge = graph->edges.count;
	hold(graph, &node, LABEL_KIND, type, false);
	if (type == py.PyDict_Type) {
		hold_items(graph, &node, object, false);
	} else if (type == py.PyList_Type || type == py.PyTuple_Type) {
		hold_members(graph, &node, true);
	} else if (type == py.PySet_Type || type == py.PyFrozenSet_Type) {
		hold_members(graph, &node, false);
	} else if (type == py.PyFunction_Type) {
		hold_function(graph, &node);
	} else if (type == py.PyCell_Type) {
		TIA_OWNED value = py.PyCell_Get(object);
		if (value)
			hold(graph, &node, LABEL_CONTENTS, value, false);
	} else {
		hold_instance(graph, &node);
	}
	node.n_edges = graph->edges.count - node.first_edge;
	*tia_graph_node(graph, index) = node;
}

bool tia_graph_is_atom(TiaGraph *graph, PyObject *value)
{
	uint64_t digest;
	return value->type == py.PyUnicode_Type || tia_graph_atom(graph, value, &digest);
}

uint32_t tia_graph_add(TiaGraph *graph, PyObject *value)
{
	uint32_t index = node_of(graph, value);
	while (!graph->has_failed && graph->n_expanded < graph->nodes.count)
		expand(graph, graph->n_expanded++);
	return index;
}

void tia_graph_label(TiaGraph *graph, PyObject *value, uint64_t label)
{
	if (value->type == py.PyFunction_Type || value->type == py.PyUnicode_Type ||
	    tia_is_class(value) ||
	    !(is_container(value->type) || kind_of(graph, value->type)->has_identity))
		return;
	uint64_t *word = word_of(graph, &graph->labels, value);
	*word = *word ? *word : label;
}

bool tia_graph_start(TiaGraph *graph, PyObject *terms)
{
	PyObject *named;
	*graph = (TiaGraph){.lowest_address = UINTPTR_MAX};
	if (!py.PyArg_ParseTuple(terms, "OOO!O!O!", &graph->describe, &graph->identify,
				 py.PyList_Type, &named, py.PyList_Type, &graph->folders,
				 py.PyList_Type, &graph->alive))
		return false;
	for (ssize_t i = 0, count = py.PyList_Size(graph->alive); i < count; i++) {
		uintptr_t address = (uintptr_t)py.PyList_GetItem(graph->alive, i);
		if (address < graph->lowest_address)
			graph->lowest_address = address;
		if (address > graph->highest_address)
			graph->highest_address = address;
	}
	for (ssize_t i = 0; i < py.PyList_Size(named); i++) {
		PyObject *pair = py.PyList_GetItem(named, i);
		uint64_t digest = digest_string(graph, py.PyTuple_GetItem(pair, 1)) | 1;
		*word_of(graph, &graph->names, py.PyTuple_GetItem(pair, 0)) = digest;
	}
	return true;
}
