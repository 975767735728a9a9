#ifndef TIA_SELECT_MARKS_H
#define TIA_SELECT_MARKS_H

#include "select/cause.h"

/*
 * A change marks code, names and facts, and marks spread to whatever depends on them. Most changes
 * are a plain hit. Some matter only where two things meet: a new method, say, matters to a test
 * that both touches its class and spells its name. Each of the two is then a bit, and a watch turns
 * their meeting into a hit.
 */
typedef guint64 TiaMask;

enum {
	TIA_HIT = 1 << 0,
	/* What code does, whatever has changed. */
	TIA_USES_LIBRARY = 1 << 1,
	TIA_READS_DATA = 1 << 2,   /* a file, which may be a template */
	TIA_GOES_OUTSIDE = 1 << 3, /* it uses anything that is not the project's */
};

/*
 * From this bit up, each watch takes a holder bit and the namer bit above it. In the example,
 * touching the class sets the first, and spelling the name the second.
 */
#define TIA_FIRST_WATCH_BIT 4
#define TIA_HOLDERS G_GUINT64_CONSTANT(0x5555555555555550)
#define TIA_NAMERS (TIA_HOLDERS << 1)
/* What passes from a slot to all that reads it. */
#define TIA_TAINTS (TIA_HIT | TIA_NAMERS)

typedef struct {
	TiaMask mask;
	const TiaCause *cause; /* of the hit */
} TiaMark;

/* A mask that shares a bit with both of `needs` is a hit. */
typedef struct {
	TiaMask needs[2];
	const TiaCause *cause;
} TiaWatch;

/* One edit can reach what tests have put in hundreds of classes, so the groups share no bits. */
typedef enum {
	TIA_WATCH_CHANGE,
	TIA_WATCH_FILL,
} TiaWatchGroup;

typedef struct {
	GArray *watches;
	guint n_pairs[2]; /* by group */
	guint n_shared;
} TiaWatches;

TiaWatches *tia_watches_new(void);
void tia_watches_free(TiaWatches *watches);

/*
 * Adds a watch for a new holder bit, which it returns, together with either the namer bit above it
 * or any of `instead`. Once the bits run out they are shared, which can only select more.
 */
TiaMask tia_watches_add_pair(TiaWatches *watches, TiaWatchGroup group, TiaMask instead,
			     const TiaCause *cause);

/* The mark, made a hit if it satisfies a watch. */
TiaMark tia_watches_settle(const TiaWatches *watches, TiaMark mark);

/* Adds to a mark. Returns the bits that are new to it. */
static inline TiaMask tia_mark_add(TiaMark *mark, TiaMark more)
{
	TiaMask fresh = more.mask & ~mark->mask;
	if (fresh & TIA_HIT)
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
