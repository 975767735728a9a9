#ifndef TIA_MAP_SLOTS_H
#define TIA_MAP_SLOTS_H

/*
 * What imports have built. A slot is a global of a module or a member of a class, and that module
 * or class is its owner. A slot's digest is split into parts: what lies in the attributes of an
 * instance of Signal is the part of Signal, which only tests that touched that class can see.
 */

#include "base/digest.h"

/* The first letter of an owner's name says what the rest is. git_tia/slots.py has the same. */
enum {
	TIA_OWNER_MODULE = 'M',	     /* the path of one of the project's */
	TIA_OWNER_CLASS = 'C',	     /* the dotted name of one of the project's */
	TIA_OWNER_DOCSTRINGS = 'D',  /* of the functions of that module of the project */
	TIA_OWNER_ANNOTATIONS = 'A', /* likewise */
	TIA_OWNER_TREE = 'T',	     /* nothing: which of the project's classes derive from which */
	TIA_OWNER_VARIABLES = 'V',   /* nothing: the variables that imports have set */
	TIA_OWNER_LIBRARY = 'L',     /* the name of a library's module */
	TIA_OWNER_LIBRARY_CLASS = 'K', /* a dotted name */
	TIA_OWNER_STANDARD = 'S', /* a module or class of the standard library, or the process */
	TIA_OWNER_TABLE = 'Q', /* "module:global" of a framework's table; its slots are entries */
};

/* Each table that answers questions has this entry, and all who ask one depend on it. */
#define TIA_ENTRY_OF_ASKERS "__valid__"
/*
 * An owner in a survey. Its slots are the numbers, in the order of the map's facts, of the
 * questions that have another answer now; and "of N" for how many were asked.
 */
#define TIA_FAILED_QUESTIONS "?"

/* The slot whose digest is that of the order of the others. Each owner has it. */
#define TIA_SLOT_ORDER ""
/* One slot that takes the place of all those of a library's owner, except the volatile ones. */
#define TIA_SLOT_REST "*"

typedef enum {
	TIA_SLOT_FUNCTION = 1 << 0, /* a plain function, or a method that is only called by name */
	TIA_SLOT_VOLATILE = 1 << 1, /* it has differed between two imports of the same code */
	TIA_SLOT_UNREADABLE = 1 << 2, /* it holds an object of C code whose state cannot be read */
	/* Only one import has given this digest, so it may be volatile. */
	TIA_SLOT_UNCONFIRMED = 1 << 3,
} TiaSlotFlags;

typedef struct {
	const char *name;
	guint32 part; /* of a class or a library, or 0 for what lies outside all of them */
	guint flags;  /* TiaSlotFlags */
	TiaDigest digest;
} TiaSlot;

/* The two moments at which digests are taken. */
enum {
	TIA_COLLECTED,
	TIA_ALL_IMPORTED, /* also the modules that a test was the first to import */
	TIA_N_STAGES
};

typedef struct {
	const char *name;
	/* TiaSlot, in order. NULL where it did not exist; one array for both if nothing changed. */
	GArray *stages[TIA_N_STAGES];
} TiaOwner;

typedef struct {
	GHashTable *owners; /* name -> TiaOwner */
	GPtrArray *list;    /* the same; see tia_slots_list() */
	GStringChunk *strings;
	guint32 seed;	   /* of Python's hashes, which orders what is made from sets; never 0 */
	gboolean is_first; /* no sample has come before, so all slots are unconfirmed */
} TiaSlots;

TiaSlots *tia_slots_new(void);
void tia_slots_free(TiaSlots *slots);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaSlots, tia_slots_free)

/* Adds it if need be. */
TiaOwner *tia_slots_owner(TiaSlots *slots, const char *name);
/* TiaOwner, by name. */
GPtrArray *tia_slots_list(const TiaSlots *slots);

/* The number of a part, which is never 0. That of a library covers its modules and its C code. */
guint32 tia_slot_part(const char *class_name);
guint32 tia_slot_library_part(const char *package);
static inline gboolean tia_part_is_class(guint32 part)
{
	return part % 2 != 0;
}
int tia_slot_compare(gconstpointer a, gconstpointer b);

static inline gboolean tia_is_librarys(const char *owner)
{
	return *owner == TIA_OWNER_LIBRARY || *owner == TIA_OWNER_LIBRARY_CLASS ||
	       *owner == TIA_OWNER_STANDARD;
}

static inline gboolean tia_owner_is_library(const TiaOwner *owner)
{
	return tia_is_librarys(owner->name);
}

static inline gboolean tia_slot_is_unconfirmed(const TiaSlots *slots, const TiaSlot *slot)
{
	return slots->is_first || slot->flags & TIA_SLOT_UNCONFIRMED;
}

/*
 * Where a walk through two arrays of slots has come to. Either slot is NULL if its array lacks it.
 */
typedef struct {
	TiaSlot *slots[2];
	guint next[2];
} TiaSlotPair;

/* Start with a zeroed pair. An array may be NULL. Returns FALSE at the end. */
gboolean tia_next_slot_pair(const GArray *first, const GArray *second, TiaSlotPair *pair);

static inline gboolean tia_slot_pair_differs(const TiaSlotPair *pair)
{
	return !pair->slots[0] || !pair->slots[1] ||
	       pair->slots[0]->digest != pair->slots[1]->digest;
}

/* In blocks of a few owners, so that a change to one leaves most bytes alone. */
GBytes *tia_slots_encode(const TiaSlots *slots);
/* NULL if the bytes are malformed, or NULL. */
TiaSlots *tia_slots_decode(GBytes *bytes);

typedef GBytes *(*TiaBlockFunc)(GBytes *block, gconstpointer data);
/* Replaces each block. NULL if the bytes are malformed, or `func` returns NULL. */
GBytes *tia_slots_recode(GBytes *bytes, TiaBlockFunc func, gconstpointer data);

#endif
