#include "recorder/slots.h"

#include "recorder/digests.h"
#include "recorder/text.h"

#include <stdio.h>
#include <stdlib.h>

/* These bound what `explain` can say of a difference, and nothing else. */
#define MAX_STEPS 3
#define MAX_WAY 120
#define WAYS_PER_SLOT 200

typedef struct {
	const char *name;
	uint64_t label; /* the hash of that */
	PyObject *slots;
	PyObject *functions; /* the names of those that are mere functions or methods */
} Owner;

typedef struct {
	TiaGraph graph;
	TiaDigests digests;
	FILE *out;
} Survey;

static bool owner_at(PyObject *owners, ssize_t index, Owner *owner)
{
	return py.PyArg_ParseTuple(py.PyList_GetItem(owners, index), "sO!O", &owner->name,
				   py.PyDict_Type, &owner->slots, &owner->functions);
}

static uint64_t hash(uint64_t start, const char *text)
{
	return tia_hash(start, text, strlen(text) + 1);
}

static void label_slot(Survey *survey, const Owner *owner, PyObject *name, PyObject *value)
{
	tia_graph_label(&survey->graph, value, hash(owner->label, tia_utf8(name)));
}

static void add_slot(Survey *survey, const Owner *owner, PyObject *name, PyObject *value)
{
	(void)owner, (void)name;
	if (!tia_graph_is_atom(&survey->graph, value))
		tia_graph_add(&survey->graph, value);
}

/* A letter, a name with its NUL, and a digest. */
static void write_record(const Survey *survey, char letter, const char *name, uint64_t digest)
{
	(void)putc_unlocked(letter, survey->out);
	(void)fwrite_unlocked(name, strlen(name) + 1, 1, survey->out);
	(void)fwrite_unlocked(&digest, sizeof digest, 1, survey->out);
}

/* Of all that it holds, or 0 for an object that the graph has not come to. */
static uint64_t whole_digest(Survey *survey, PyObject *value)
{
	uint64_t digest = 0;
	const uint64_t *number = tia_words_get(&survey->graph.numbers, value, false);
	if (!number) {
		tia_graph_atom(&survey->graph, value, &digest);
		return digest;
	}
	const TiaSummary *summary = &survey->digests.summaries[*number - 1];
	for (uint32_t i = 0; i < summary->n_parts; i++)
		digest += ((TiaPart *)survey->digests.parts.items)[summary->first_part + i].digest;
	return digest + summary->own;
}

/* A way from a slot to what it holds, as Python spells it. */
typedef struct {
	char text[MAX_WAY];
	int left; /* how many more the slot may list */
} Way;

static void write_ways(Survey *survey, Way *way, PyObject *value, int depth);

static void write_way(Survey *survey, Way *way, const char *step, PyObject *value, int depth)
{
	size_t length = strlen(way->text);
	if (tia_copy(way->text + length, sizeof way->text - length, step)) {
		write_record(survey, 'W', way->text, whole_digest(survey, value));
		write_ways(survey, way, value, depth - 1);
	}
	way->text[length] = '\0';
}

static void write_ways(Survey *survey, Way *way, PyObject *value, int depth)
{
	if (!depth || value->type == py.PyFunction_Type || tia_is_class(value) ||
	    py.PyType_IsSubtype(value->type, py.PyModule_Type) ||
	    !tia_words_get(&survey->graph.numbers, value, false))
		return;
	bool is_dict = py.PyType_IsSubtype(value->type, py.PyDict_Type);
	bool is_list = value->type == py.PyList_Type;
	TIA_OWNED items = is_dict || is_list || value->type == py.PyTuple_Type
				  ? tia_share(value)
				  : py.PyObject_GenericGetDict(value, NULL);
	py.PyErr_Clear();
	/* All of them start with their size. */
	ssize_t count = items ? *(const ssize_t *)(items + 1) : 0;
	if (count > way->left)
		return;
	way->left -= (int)count;
	char step[MAX_WAY + 1];
	PyObject *key, *item;
	for (ssize_t i = 0; items == value && !is_dict && i < count; i++) {
		(void)snprintf(step, sizeof step, "[%zd]", i);
		write_way(survey, way, step,
			  (is_list ? py.PyList_GetItem : py.PyTuple_GetItem)(value, i), depth);
	}
	for (ssize_t at = 0;
	     items && (is_dict || items != value) && py.PyDict_Next(items, &at, &key, &item);)
		if (tia_utf8(key)) {
			(void)snprintf(step, sizeof step, is_dict ? "['%s']" : ".%s",
				       tia_utf8(key));
			write_way(survey, way, step, item, depth);
		}
}

static void write_slot(Survey *survey, const Owner *owner, PyObject *name, PyObject *value)
{
	TiaSummary summary = {0};
	if (!tia_graph_atom(&survey->graph, value, &summary.own))
		summary = survey->digests.summaries[tia_graph_add(&survey->graph, value)];
	write_record(survey, py.PySet_Contains(owner->functions, name) > 0 ? 'F' : 'S',
		     tia_utf8(name), summary.own);
	const TiaPart *parts = summary.n_parts
				       ? (TiaPart *)survey->digests.parts.items + summary.first_part
				       : NULL;
	for (uint32_t i = 0; i < summary.n_parts; i++)
		write_record(survey, 'P',
			     ((const char **)survey->graph.parts.items)[parts[i].part - 1],
			     tia_pair(summary.place, parts[i].digest));
	/* The letters of the project's modules and classes, as in map/slots.h. */
	if (*owner->name == 'M' || *owner->name == 'C')
		write_ways(survey, &(Way){.left = WAYS_PER_SLOT}, value, MAX_STEPS);
}

static uint64_t digest_order(const Owner *owner)
{
	uint64_t digest = TIA_HASH_START;
	PyObject *name;
	for (ssize_t at = 0; py.PyDict_Next(owner->slots, &at, &name, NULL);)
		digest = hash(digest, tia_utf8(name) ? tia_utf8(name) : "");
	return digest;
}

static bool each_slot(Survey *survey, PyObject *owners,
		      void (*visit)(Survey *, const Owner *, PyObject *name, PyObject *value))
{
	Owner owner;
	for (ssize_t i = 0; i < py.PyList_Size(owners); i++) {
		if (survey->graph.has_failed || !owner_at(owners, i, &owner))
			return false;
		owner.label = hash(TIA_HASH_START, owner.name);
		if (visit == write_slot)
			write_record(survey, 'O', owner.name, digest_order(&owner));
		PyObject *name, *value;
		for (ssize_t at = 0; py.PyDict_Next(owner.slots, &at, &name, &value);)
			if (tia_utf8(name) && *tia_utf8(name))
				visit(survey, &owner, name, value);
	}
	return !survey->graph.has_failed;
}

TIA_FUNCTION(digest)
{
	PyObject *owners, *terms;
	Survey survey;
	if (!py.PyArg_ParseTuple(given, "O!O", py.PyList_Type, &owners, &terms) ||
	    !tia_graph_start(&survey.graph, terms))
		return NULL;
	if (!each_slot(&survey, owners, label_slot) || !each_slot(&survey, owners, add_slot))
		return py.PyErr_Occurred() ? NULL : tia_none();
	survey.digests = tia_digest_graph(&survey.graph);
	char *text = NULL;
	size_t size = 0;
	survey.out = open_memstream(&text, &size);
	bool is_written =
		survey.out && each_slot(&survey, owners, write_slot) && !ferror(survey.out);
	is_written &= survey.out && fclose(survey.out) == 0;
	PyObject *bytes =
		is_written ? py.PyBytes_FromStringAndSize(text, (ssize_t)size) : tia_none();
	free(text);
	return bytes;
}

const PyMethodDef tia_slot_methods[] = {
	TIA_METHOD("digest", digest, METH_VARARGS),
	{0},
};
