#ifndef TIA_MAP_FACT_H
#define TIA_MAP_FACT_H

#include "base/digest.h"

/* The numbers are stored in notes: add kinds at the end. git-tia-map(5) describes each. */
typedef enum {
	/* Observations: each holds for as long as looking again gives the same value. */
	TIA_FACT_READ,	   /* a path: the file's content */
	TIA_FACT_PROBE,	   /* a path: whether it is a file, a directory or absent */
	TIA_FACT_LIST,	   /* a path: the directory's names */
	TIA_FACT_MODULE,   /* a path without suffix: whether it can be imported */
	TIA_FACT_CONFIG,   /* a path: pytest's sections of that file */
	TIA_FACT_VARIABLE, /* an environment variable, a pattern of them, or TIA_VARIABLE_NAMES */
	TIA_FACT_OPTIONS,  /* pytest's options that can change an outcome */
	TIA_FACT_PACKAGE,  /* a top-level import name or a dist-info: what provides it */
	TIA_FACT_SITE,	   /* a path below the import path, outside the project: its content */
	TIA_FACT_PYTHON,   /* "version", "flags", "plugins" or "path" of the interpreter */

	/* Relations: things that a test did. They have no value to compare. */
	TIA_FACT_IMPORTS, /* a path: the module was imported */
	TIA_FACT_HOLDS,	  /* a path: the module went to code that may read any of its names */
	TIA_FACT_RUNS,	  /* a path: the file ran as a script */
	TIA_FACT_FIXTURE, /* a fixture's name */
	TIA_FACT_MARKER,  /* a marker's name */
	TIA_FACT_MENTION, /* a name in code that came from a string */
	TIA_FACT_LIBRARY, /* a library's code had the project's objects at hand */
	TIA_FACT_OPAQUE,  /* what ran unobserved, such as a child process */

	TIA_FACT_TOUCHES, /* "path:name": in the session, tests leave that object changed */
	TIA_FACT_UNUSED,

	TIA_FACT_CYTHON,   /* an observation of Cython code; see inputs/cython.h */
	TIA_FACT_SEARCHES, /* a relation: the directory was on the import path */
	TIA_FACT_UNSEEN,   /* a relation: something was consulted whose answer is not observed */
	TIA_FACT_CHECKOUT, /* an observation of git's "config", "index" or "refs" */
	TIA_FACT_LINE,	   /* an observation of "path:number": which code is on that line */

	/* More relations. */
	TIA_FACT_CLASS, /* a dotted name, or TIA_ANY_CLASS: it was touched */
	/*
	 * "owner:name": that name was looked up. The owner is a module's path, a dotted name, or ""
	 * for any.
	 */
	TIA_FACT_LOOKUP,
	TIA_FACT_RAN,	/* a top-level name: that library's code ran, or a function imported it */
	TIA_FACT_NAMED, /* in the session, "path:name" that code has spelled; see git-tia-map(5) */
	TIA_FACT_LATE,	/* in the session, a module's name: a test was the first to import it */
	TIA_FACT_ENTRY, /* "module:global:name": that entry of a framework's table was used */
	/*
	 * A table of routes was asked for a path or a name. The key has a digest of the table's
	 * name and one of the answer, a space, and the question. Only git_tia/tables.py can answer
	 * it.
	 */
	TIA_FACT_QUESTION,

	/* Of databases. Only a run can tell their values; see select/rule-databases.c. */
	TIA_FACT_SET_UP, /* a digest that names one: it was used. Unknown while it is in doubt */
	TIA_FACT_TABLE, /* that digest, a space, a use and a table: all that such a use can reach */
	TIA_FACT_ROWS,	/* a sign, and a table or a cache's key: what tests leave there and meet */

	TIA_N_FACT_KINDS,
} TiaFactKind;

/*
 * The uses of a table are 'r', 'w' and 'd', for reading, writing and deleting. With no table, '*'
 * is the whole database, '?' the list of its tables, and this what belongs to none.
 */
#define TIA_TABLES_REST '-'
/* The signs of TIA_FACT_ROWS. */
#define TIA_ROWS_ADDED '+'
#define TIA_ROWS_REMOVED '-' /* of those that the set-up has made */
#define TIA_ROWS_MET '?'
#define TIA_ROWS_JOINED '>' /* met by an insertion */
/* Likewise, before the digest of a key in a cache. */
#define TIA_KEY_LEFT '~'
#define TIA_KEY_MET '='
#define TIA_KEYS_CLEARED '!' /* all of them, whatever follows */

static inline gboolean tia_kind_is_of_database(TiaFactKind kind)
{
	return kind >= TIA_FACT_SET_UP && kind <= TIA_FACT_ROWS;
}

/* In a key of TIA_FACT_TOUCHES, this comes before the place of a change, or a generator's move. */
#define TIA_DETAIL "|"
/* In the number of such a place, as in recorder/left-places.c. */
#define TIA_PLACE_WIDELY_HELD 0x10000
#define TIA_PLACE_SPELLED 0x20000
#define TIA_PLACE_VALUE_SHIFT 20

/* Says that a test may have touched any class, where the recorder cannot tell which. */
#define TIA_ANY_CLASS "*"
/* After the key of TIA_FACT_LOOKUP or TIA_FACT_ENTRY: a library read that in an earlier test. */
#define TIA_KEPT_BY_LIBRARY ":"
/*
 * After a class's name: the test that filled a cache touched it, perhaps while it did so. After
 * TIA_ANY_CLASS: a filler's globals hold only classes, and nothing that tests have put in them.
 */
#define TIA_PERHAPS_TOUCHED ":"
/*
 * In place of a lookup's name: the module was imported by a computed name, and any attribute that
 * the project's code spells may have been asked of it.
 */
#define TIA_ANY_SPELLED "."
/* In place of an entry's name: the table was used as a whole. */
#define TIA_ALL_ENTRIES "*"
#define TIA_ALL_VARIABLES "*"
#define TIA_VARIABLE_NAMES "="
/* A name, among the variables, for the arguments that a launcher has added. */
#define TIA_ADDED_ARGUMENTS "$@"
/* A key of TIA_FACT_PYTHON, whose value is unknown. */
#define TIA_BLIND_RECORDER "recorder"

/* The key of TIA_FACT_OPTIONS for those that can fail a run, and no test. */
#define TIA_VERDICT_OPTIONS "verdict"
/* After a top-level name, in the key of TIA_FACT_PACKAGE: whether a library has that name. */
#define TIA_NAMESAKE ".*"
/* Before a name, in the key of TIA_FACT_PROBE: it stands for each directory above the root. */
#define TIA_ABOVE_ROOT "(above the repository)/"
/* A key of TIA_FACT_OPAQUE. */
#define TIA_OUTSIDE_TEST "a test outside the repository"
/* A key of TIA_FACT_UNSEEN. */
#define TIA_UNSEEN_SOCKET "a socket"

typedef enum {
	TIA_FACT_SHOWN = 1 << 0,       /* the commit shows its value, or installed code its key */
	TIA_FACT_PRIVATE_KEY = 1 << 1, /* its key has text from a private input */
	TIA_FACT_REPINNED = 1 << 2, /* a file such as a lock file has changed since it was seen */
	TIA_FACT_WITHHELD = 1 << 3, /* it is from a note, under a key that this clone lacks */
} TiaFactFlags;

/* Something that a test depends on, other than code. */
typedef struct {
	TiaFactKind kind;
	const char *key;
	TiaDigest value;
	guint flags;  /* TiaFactFlags */
	guint key_id; /* of the TiaKey that has sealed its value, or 0 if that is in clear */
} TiaFact;

static inline gboolean tia_fact_has_sign(const TiaFact *fact, char sign)
{
	return fact->kind == TIA_FACT_ROWS && *fact->key == sign;
}

gboolean tia_fact_is_observation(const TiaFact *fact);
/* Whether it describes the machine and not the project's files. */
gboolean tia_fact_is_environment(const TiaFact *fact);
gboolean tia_fact_names_a_path(const TiaFact *fact);
/* Whether `now` is the value that was recorded. */
gboolean tia_fact_holds(const TiaFact *fact, TiaDigest now);
/* The file that a reason should name before tia_fact_describe_change(), or NULL. */
char *tia_fact_changed_path(const TiaFact *fact);
/* Says how the value has changed, as in "the variable TZ is now set". */
char *tia_fact_describe_change(const TiaFact *fact, TiaDigest now);

/* Splits the key of TIA_FACT_TOUCHES or TIA_FACT_LINE. Returns its path, or NULL without a name. */
char *tia_touched_path(const char *key, const char **name);
/* The number of the place in a key of TIA_FACT_TOUCHES, or 0. */
guint64 tia_place_in(const char *key);

#endif
