#include "recorder/edges.h"

#include "recorder/text.h"

#define N_KINDS 1024
#define MAX_BYTES (1 << 20)
#define MAX_STRUCT 512
#define T_OBJECT_EX 16
#define MANAGED_DICT (1UL << 4)
#define Py_bf_getbuffer 1
#define Py_bf_releasebuffer 2
#define Py_tp_base 48
#define Py_tp_hash 59
#define Py_tp_iternext 63
#define Py_tp_traverse 71
#define Py_tp_members 72

typedef int (*Visit)(PyObject *object, void *data);
typedef int (*Traverse)(PyObject *object, Visit visit, void *data);

typedef struct {
	PyObject base;
	ssize_t size;
	const char *name;
	ssize_t basic_size;
	void *unused_before_flags[16];
	unsigned long flags;
	void *unused_before_weak_list[4];
	ssize_t weak_list_offset;
	void *unused_before_dict[6];
	PyObject *dict;
	void *get, *set;
	ssize_t dict_offset;
	void *unused_before_mro[6];
	PyObject *mro;
} Class;

typedef struct {
	const char *name;
	int type;
	ssize_t offset;
	int flags;
	const char *doc;
} Member;

typedef struct {
	char *bytes;
	PyObject *owner;
	ssize_t length;
	void *unused[7];
} Buffer;

typedef struct {
	PyObject base;
	int index;
	uint32_t state[TIA_TWISTER_WORDS];
} Twister;

typedef struct {
	PyObject *type;
	unsigned era;
	PyObject *base; /* the nearest class of C code */
	Traverse traverse;
	TiaMotion motion;
	bool is_closed, is_cache, has_buffer;
} Kind;

static unsigned era;
static void *plain_traverse;

void tia_edges_begin(PyObject *plain)
{
	era++;
	if (plain)
		plain_traverse = py.PyType_GetSlot(plain, Py_tp_traverse);
}

static const Class *class_of(const PyObject *object)
{
	return (const Class *)object->type;
}

const char *tia_kind_name(const PyObject *object)
{
	return class_of(object)->name;
}

/* A name that ends in a dot stands for all below it. */
static bool is_among(const char *name, const char *const *names)
{
	for (; name && *names; names++)
		if (**names == *name &&
		    (tia_ends_with(*names, ".")
			     ? tia_after(name, *names) || (strlen(name) + 1 == strlen(*names) &&
							   tia_after(*names, name))
			     : tia_equal(name, *names)))
			return true;
	return false;
}
#define IS_AMONG(name, ...) is_among(name, (const char *const[]){__VA_ARGS__, NULL})

/* These lead to the whole process, change by themselves, or are looked after elsewhere. */
static bool is_closed(const Class *type, const Class *base)
{
	const char *module = type != base && type->dict
				     ? tia_utf8(py.PyDict_GetItemString(type->dict, "__module__"))
				     : NULL;
	return type->flags & Py_TPFLAGS_TYPE_SUBCLASS ||
	       IS_AMONG(module, "_frozen_importlib", "_frozen_importlib_external", "_pytest.",
			"_weakrefset", "asyncio.", "concurrent.", "git_tia.", "logging.", "os",
			"pathlib.", "pluggy.", "threading", "typing", "weakref") ||
	       IS_AMONG(base->name, "_abc._abc_data", "_io.BufferedRandom", "_io.BufferedReader",
			"_io.BufferedWriter", "_io.FileIO", "_io.TextIOWrapper", "code", "frame",
			"getset_descriptor", "member_descriptor", "module", "re.Pattern",
			"traceback", "typing.", "weakref", "weakref.");
}

static TiaMotion motion_of(PyObject *base)
{
	const Class *class = (const Class *)base;
	if (tia_equal(class->name, "_random.Random") &&
	    class->basic_size >= (ssize_t)sizeof(Twister))
		return TIA_TWISTER;
	if (tia_equal(class->name, "sqlite3.Connection"))
		return TIA_DATABASE;
	return py.PyType_GetSlot(base, Py_tp_iternext) || IS_AMONG(class->name, "numpy.random.")
		       ? TIA_ITERATOR
		       : TIA_STILL;
}

static Kind kind_of(const PyObject *object)
{
	static Kind kinds[N_KINDS];
	Kind *kind = &kinds[tia_mix((uintptr_t)object->type) % N_KINDS];
	if (kind->type == object->type && kind->era == era)
		return *kind;
	PyObject *base = object->type;
	while (py.PyType_GetSlot(base, Py_tp_traverse) == plain_traverse)
		base = py.PyType_GetSlot(base, Py_tp_base);
	const Class *class = (const Class *)base;
	*kind = (Kind){.type = object->type,
		       .era = era,
		       .base = base,
		       .motion = motion_of(base),
		       .is_closed = is_closed(class_of(object), class),
		       .is_cache = tia_equal(class->name, "functools._lru_cache_wrapper"),
		       .has_buffer =
			       IS_AMONG(class->name, "array.array", "bytearray", "numpy.ndarray")};
	void *traverse = py.PyType_GetSlot(base, Py_tp_traverse);
	memcpy(&kind->traverse, &traverse, sizeof traverse);
	/* What these hold are statements and callbacks. */
	if (kind->motion == TIA_DATABASE)
		kind->traverse = NULL;
	kind->is_closed |=
		base == object->type && !kind->traverse && !kind->motion && !kind->has_buffer;
	return *kind;
}

TiaMotion tia_motion_of(PyObject *object)
{
	return kind_of(object).motion;
}

static bool is_namespace(PyObject *dict)
{
	PyObject *key;
	if (!py.PyDict_Next(dict, &(ssize_t){0}, &key, NULL))
		return false;
	return dict == py.PyImport_GetModuleDict() ||
	       IS_AMONG(tia_utf8(key), "__builtins__", "__name__");
}

bool tia_is_walkable(PyObject *object)
{
	return object->type == py.PyDict_Type ? !is_namespace(object) : !kind_of(object).is_closed;
}

static bool is_atom(const PyObject *object)
{
	return object->type == py.PyUnicode_Type || object->type == py.PyLong_Type ||
	       object->type == py.PyBytes_Type || object->type == py.PyFloat_Type;
}

static uint64_t value_of(PyObject *object)
{
	if (!is_atom(object))
		return (uintptr_t)object;
	int overflow = 1;
	long long number = object->type == py.PyLong_Type
				   ? py.PyLong_AsLongLongAndOverflow(object, &overflow)
				   : 0;
	if (!overflow)
		return (uint64_t)number;
	ssize_t (*hash)(PyObject * object);
	void *slot = py.PyType_GetSlot(object->type, Py_tp_hash);
	memcpy(&hash, &slot, sizeof slot);
	return tia_pair((uintptr_t)object->type, (uint64_t)hash(object));
}

size_t tia_count_items(PyObject *object)
{
	const ssize_t *sizes = (const ssize_t *)(object + 1);
	if (object->type == py.PySet_Type || object->type == py.PyFrozenSet_Type)
		return sizes[1];
	return object->type == py.PyDict_Type || object->type == py.PyList_Type ||
			       object->type == py.PyTuple_Type
		       ? sizes[0]
		       : 0;
}

typedef struct {
	PyObject *object, *dict;
	Kind kind;
	TiaHeldFunc func;
	void *data;
	uint64_t position;
} Listing;

static void tell(const Listing *listing, PyObject *target, TiaHeld held)
{
	held.value = value_of(target);
	held.object = target;
	held.target = !is_atom(target) && tia_is_walkable(target) ? target : NULL;
	listing->func(&held, listing->data);
}

static void list_items(const Listing *listing, PyObject *dict, TiaHeld held)
{
	PyObject *value;
	for (ssize_t at = 0; py.PyDict_Next(dict, &at, &held.key, &value);) {
		held.label = tia_pair(held.is_attribute, value_of(held.key));
		tell(listing, value, held);
	}
}

static int list_referent(PyObject *target, void *data)
{
	Listing *listing = data;
	const Kind *kind = &listing->kind;
	if (target == listing->dict || target == listing->object->type)
		return 0;
	bool is_function = kind->base == py.PyFunction_Type;
	if (is_function && target->type != py.PyTuple_Type && target->type != py.PyDict_Type)
		return 0;
	TiaHeld held = {.is_optional = kind->is_cache || is_function || kind->motion};
	/* Its table is a member of it, and a result is not. */
	if (kind->is_cache && target->type == py.PyDict_Type &&
	    memmem(listing->object, ((const Class *)kind->base)->basic_size, &target,
		   sizeof(void *))) {
		list_items(listing, target, held);
		return 0;
	}
	bool has_order = !held.is_optional && kind->base != py.PySet_Type &&
			 kind->base != py.PyFrozenSet_Type;
	held.label = has_order ? tia_pair(2, listing->position++) : tia_pair(3, value_of(target));
	tell(listing, target, held);
	return 0;
}

static void list_slots(const Listing *listing)
{
	for (PyObject *type = listing->object->type; type != listing->kind.base;
	     type = py.PyType_GetSlot(type, Py_tp_base))
		for (const Member *member = py.PyType_GetSlot(type, Py_tp_members);
		     member && member->name; member++) {
			PyObject *value =
				member->type == T_OBJECT_EX
					? *(PyObject **)((char *)listing->object + member->offset)
					: NULL;
			if (value)
				tell(listing, value,
				     (TiaHeld){.label = tia_pair(4, member->offset),
					       .member = member->name,
					       .is_attribute = true});
		}
}

static uint64_t digest_buffer(PyObject *object, PyObject *base)
{
	int (*get)(PyObject * object, Buffer * buffer, int flags);
	void (*release)(PyObject * object, Buffer * buffer);
	void *slots[] = {py.PyType_GetSlot(base, Py_bf_getbuffer),
			 py.PyType_GetSlot(base, Py_bf_releasebuffer)};
	memcpy(&get, &slots[0], sizeof get);
	memcpy(&release, &slots[1], sizeof release);
	Buffer buffer = {0};
	if (!get || get(object, &buffer, 0) < 0) {
		py.PyErr_Clear();
		return 0;
	}
	uint64_t digest = tia_hash(buffer.length, buffer.bytes,
				   buffer.length < MAX_BYTES ? buffer.length : MAX_BYTES);
	if (release)
		release(object, &buffer);
	py.Py_DecRef(buffer.owner);
	return digest;
}

static uint64_t digest_position(PyObject *object)
{
	static TiaPosition position;
	tia_position_of(object, &position);
	return tia_hash(TIA_HASH_START, (const char *)position.words,
			position.count * sizeof *position.words);
}

void tia_each_held(PyObject *object, TiaHeldFunc func, void *data)
{
	Listing listing = {object, NULL, kind_of(object), func, data, 0};
	const Kind *kind = &listing.kind;
	if (class_of(object)->dict_offset || class_of(object)->flags & MANAGED_DICT) {
		/* The object keeps it. */
		listing.dict = py.PyObject_GenericGetDict(object, NULL);
		py.Py_DecRef(listing.dict);
		if (listing.dict)
			list_items(&listing, listing.dict, (TiaHeld){.is_attribute = true});
		else
			py.PyErr_Clear();
	}
	list_slots(&listing);
	if (py.PyType_IsSubtype(kind->base, py.PyDict_Type))
		list_items(&listing, object, (TiaHeld){0});
	else if (kind->traverse)
		kind->traverse(object, list_referent, &listing);
	if (kind->has_buffer)
		func(&(TiaHeld){.value = digest_buffer(object, kind->base)}, data);
	else if (kind->motion == TIA_ITERATOR || kind->motion == TIA_TWISTER)
		func(&(TiaHeld){.value = digest_position(object)}, data);
}

PyObject *tia_member_of(PyObject *object, const char *name)
{
	PyObject *mro = name ? class_of(object)->mro : NULL, *found = NULL;
	for (ssize_t i = 0; mro && !found && i < py.PyTuple_Size(mro); i++) {
		PyObject *members = ((const Class *)py.PyTuple_GetItem(mro, i))->dict;
		found = members ? py.PyDict_GetItemString(members, name) : NULL;
	}
	return found;
}

bool tia_is_computed(PyObject *object, PyObject *name)
{
	PyObject *found = tia_member_of(object, tia_utf8(name));
	return found && class_of(found)->get && found->type != py.PyFunction_Type &&
	       class_of(found)->flags & Py_TPFLAGS_HEAPTYPE;
}

/* Where an object is differs from run to run, so what it is stands in for its address. */
static int add_referent(PyObject *target, void *data)
{
	TiaPosition *position = data;
	for (size_t i = 0; i < position->count; i++)
		if (position->words[i] == (uintptr_t)target)
			position->words[i] = 0;
	/* Before 3.11, a generator's variables are in a frame of its own. */
	if (py.minor < 11 && !position->is_in_frame && tia_equal(tia_kind_name(target), "frame")) {
		position->is_in_frame = true;
		kind_of(target).traverse(target, add_referent, position);
		position->is_in_frame = false;
	}
	const char *text = tia_utf8(target);
	if (position->count < TIA_COUNT(position->words) && is_atom(target))
		position->words[position->count++] =
			text ? tia_hash(TIA_HASH_START, text, strlen(text)) : value_of(target);
	return 0;
}

void tia_position_of(PyObject *object, TiaPosition *position)
{
	Kind kind = kind_of(object);
	const Class *base = (const Class *)kind.base;
	position->count = 0;
	if (kind.motion == TIA_TWISTER) {
		const Twister *twister = (const Twister *)object;
		position->words[position->count++] = twister->index;
		for (size_t i = 0; i < TIA_TWISTER_WORDS; i++)
			position->words[position->count++] = twister->state[i];
		return;
	}
	ssize_t size = base->basic_size < MAX_STRUCT ? base->basic_size : MAX_STRUCT;
	const ssize_t word = sizeof(uint64_t);
	for (ssize_t at = sizeof *object; at + word <= size; at += word)
		if (at != base->weak_list_offset && at != base->dict_offset)
			memcpy(&position->words[position->count++], (char *)object + at, word);
	if (kind.traverse)
		kind.traverse(object, add_referent, position);
}
