#ifndef TIA_PLAN_MARKS_H
#define TIA_PLAN_MARKS_H

#include "plan/plan.h"

/*
 * A change marks code, names and facts, and marks spread to whatever depends on them. Most changes
 * are a plain hit. Some matter only where two things meet: a changed method, say, matters to a test
 * that both uses its class and spells its name. Each of the two is then a bit, and a watch turns
 * their meeting into a hit.
 */
typedef guint64 TiaMask;

enum {
	TIA_HIT = 1 << 0,
	TIA_GONE = 1 << 1, /* importing the name now fails */

	/* What code does, whatever has changed. */
	TIA_USES_LIBRARY = 1 << 2,
	TIA_READS_METADATA = 1 << 3,
	TIA_LISTS_MEMBERS = 1 << 4,
	TIA_FINDS_MODULES = 1 << 5,
	TIA_NAMES_CHANGED_GLOBAL = 1 << 6, /* as an attribute of an unknown object */

	/* What it has at hand, of the things whose docstring or annotations changed. */
	TIA_HOLDS_FUNCTION = 1 << 7,
	TIA_HOLDS_CLASS = 1 << 8,
	TIA_HOLDS_METHODS_CLASS = 1 << 9,

	/* A class has a base, a metaclass or a decorator that may look at any of its members. */
	TIA_IS_OPEN = 1 << 10,
	TIA_HAS_FIELDS = 1 << 11, /* or at least at those that are no methods */
	TIA_READS_DATA = 1 << 12, /* a file, which may be a template */

	/* From here up, each watch takes a holder bit and the namer bit above it. */
	TIA_FIRST_WATCH_BIT = 14,
};

#define TIA_HOLDS_METADATA                                                                         \
	((TiaMask)(TIA_HOLDS_FUNCTION | TIA_HOLDS_CLASS | TIA_HOLDS_METHODS_CLASS))
#define TIA_HOLDERS (G_GUINT64_CONSTANT(0x5555555555554000) | TIA_HOLDS_METADATA)
#define TIA_NAMERS G_GUINT64_CONSTANT(0xaaaaaaaaaaaa8000)
/* What passes from an object to all that is made from it. */
#define TIA_TAINTS (TIA_HIT | TIA_HOLDERS)

typedef struct {
	TiaMask mask;
	const TiaCause *cause; /* of the hit; short of one, of the changed metadata */
} TiaMark;

/* A mask that shares a bit with each of `needs` is a hit. */
typedef struct {
	TiaMask needs[3];
	const TiaCause *cause; /* NULL to take the mark's */
	const char *meaning;   /* what the meeting shows, for the user */
	const TiaCause *met;   /* `meaning` as a link after `cause`, once it has been needed */
} TiaWatch;

typedef struct {
	TiaPlan *plan; /* holds the causes */
	GArray *watches;
	guint n_pairs;
} TiaWatches;

TiaWatches *tia_watches_new(TiaPlan *plan);
void tia_watches_free(TiaWatches *watches);

/*
 * Adds a watch for a new holder bit, which it returns, together with either the namer bit above it
 * or any of `instead`. Once the bits run out they are shared, which can only select more.
 */
TiaMask tia_watches_add_pair(TiaWatches *watches, TiaMask instead, const TiaCause *cause,
			     const char *meaning);
/* Gives the watch for changed globals its cause, if it has none yet. */
void tia_watches_add_globals(TiaWatches *watches, const TiaCause *cause);

/* The mark, made a hit if it satisfies a watch. */
TiaMark tia_watches_settle(TiaWatches *watches, TiaMark mark);

/* Adds to a mark. Returns the bits that are new to it. */
static inline TiaMask tia_mark_add(TiaMark *mark, TiaMark more)
{
	TiaMask fresh = more.mask & ~mark->mask;
	if (fresh & TIA_HIT || (!mark->cause && fresh & TIA_HOLDS_METADATA))
		mark->cause = more.cause;
	mark->mask |= fresh;
	return fresh;
}

static inline TiaMark tia_mark_only(TiaMark mark, TiaMask bits)
{
	return (TiaMark){mark.mask & bits, mark.cause};
}

static inline TiaMark tia_hit(const TiaCause *cause)
{
	return (TiaMark){TIA_HIT, cause};
}

#endif
