#ifndef TIA_SELECT_MARKING_H
#define TIA_SELECT_MARKING_H

/*
 * The inside of the second step of selection. Each rule marks the code, names and facts that a
 * difference reaches, and the marks spread to what depends on those. Only that step includes this.
 */

#include "select/differences.h"
#include "select/marks.h"
#include "select/resolve.h"

/* What a link of a chain of reasons costs the budget, without its text. */
#define TIA_BYTES_PER_CAUSE 96

#define TIA_ACTS_UNSEEN "may act on state that cannot be compared, such as C code's or a server's"

typedef struct TiaModule TiaModule;

/* A place where a name is used. */
typedef struct {
	TiaModule *module;
	guint unit;
	guint flags;	     /* TiaRefFlags */
	gboolean in_head;    /* it is evaluated with the unit, and not when that is called */
	const char *pattern; /* of the names that it reads, where they are computed */
} TiaReader;

/* A global of a module. */
typedef struct {
	TiaModule *module;
	char *name;
	TiaMark mark;
	TiaMark as_class;     /* of the members of the class that it is */
	TiaMark as_container; /* of a container that it holds */
	TiaMask unspread;     /* the bits that its readers have yet to get */
	GArray *readers;      /* TiaReader */
} TiaSymbol;

struct TiaModule {
	TiaSource *source;
	const TiaFile *file; /* NULL if the map lacks it */
	guint flags;	     /* TiaFileFlags; for a new file, those that it is likely to get */
	const TiaPairing *pairing; /* NULL if the map has no units of it */
	TiaPairing *own_pairing;   /* the same, for a file that has not changed */
	const TiaCause *
		*doubts; /* for each unit as it is now: why evaluating it may give something else */
	TiaMark *
		products; /* likewise: the marks that have been passed to the names that it binds */
	GHashTable *symbols;	     /* name -> TiaSymbol */
	GArray *readers;	     /* TiaReader: those that reach its names by a pattern */
	GPtrArray *star_importers;   /* TiaModule */
	GHashTable *documented;	     /* label -> why its docstring may have changed; or NULL */
	const TiaCause *lost_action; /* a statement that may have changed any object has changed */
	gboolean is_wholly_changed;  /* nothing tells which of its units the evidence saw */
	TiaMask fixture_scope;	     /* the holder bit of the tests that see its fixtures, or 0 */
};

typedef struct {
	TiaModule *module;	  /* NULL until it is needed */
	TiaMark tests;		  /* applies to each of its tests */
	const TiaCause *reopened; /* why pytest has to collect it */
	gboolean may_hold_new_tests;
} TiaFileMarks;

/* A slot that a survey has otherwise than the map. */
typedef struct {
	const char *owner;
	TiaSlotPair pair;
} TiaSlotDifference;

/* Where the names of the loaded modules are used. Each list is a GArray of TiaReader. */
typedef struct {
	GHashTable *attributes; /* by name; NULL until tia_readers_index() */
	GHashTable
		*externals; /* by the dotted names that may be a library's modules; all under "" */
	GArray *unreadable; /* code that may use any global at all */
	GHashTable *declared;  /* the members of protocols that isinstance() checks */
	GHashTable *libraries; /* top-level names of those that the project's code uses */
} TiaReaders;

/* How far the comparison of slots has come. */
typedef struct {
	const TiaCause *need; /* why imports may now build something else, or NULL */
	TiaSlots *slots;      /* the map's; NULL until they are needed */
	const TiaMap *survey; /* what they build now; NULL unless that has been compared */
	const char *problem;  /* why a survey has failed, or NULL */
	GArray *unexplained;  /* TiaSlotDifference; see rule-state.c */
} TiaComparison;

typedef struct TiaClassMarks TiaClassMarks;

/* What is known of a fact of the kind TIA_FACT_SET_UP. */
typedef struct {
	const TiaCause *doubt; /* why its tables may differ, while nothing shows which do */
	gboolean is_settled;   /* the users of all that do are marked */
} TiaSetUp;

typedef struct TiaMarking {
	const TiaDifferences *differences;
	const TiaMap *map; /* these five are its givens */
	TiaInputs *inputs;
	const TiaSettings *settings;
	TiaProgram *program;
	TiaCauses *causes;
	TiaBudget *budget; /* the program's */

	TiaFileMarks *files; /* these four are indexed as the map is */
	TiaMark *units;	     /* the marks on having run a unit */
	TiaMark *facts;
	TiaMark *sets;
	TiaSetUp *set_ups; /* indexed as the facts are */
	TiaMark everyone;  /* applies to all tests */
	TiaWatches *watches;
	TiaMask touch_bits;	     /* the holder bits that stand for touches of classes */
	TiaMask early_touches;	     /* those of them that can matter before any test has run */
	GHashTable *relations;	     /* "KIND key" -> 1 + index of a fact without value */
	GQueue unspread;	     /* TiaSymbol */
	gboolean has_news;	     /* a mark has grown since the sets' were worked out */
	gboolean is_among_tests;     /* what spreads now is what tests have left for later ones */
	gboolean has_other_database; /* tables differ, or the rows that tests leave in them */
	GHashTable *judged;	     /* the addresses of things that a rule deals with only once */

	GHashTable *modules;	/* TiaSource -> TiaModule */
	GPtrArray *module_list; /* the same, in the order made */
	GHashTable *by_name;	/* module's name -> TiaFile; NULL until it is needed */
	TiaReaders readers;
	TiaComparison state;
	TiaClassMarks *classes;	  /* see rule-classes.c */
	GHashTable *kept;	  /* see rule-caches.c; NULL until it is needed */
	const TiaCause **company; /* for each test, why another needs it; see rule-leavers.c */

	gboolean *is_deleted; /* these four are as in TiaAffected */
	GPtrArray *new_tests;
	GPtrArray *compiles;
	gboolean needs_discovery;
} TiaMarking;

/* marking.c */
TiaMarking *tia_marking_new(const TiaDifferences *differences);
void tia_marking_free(TiaMarking *marking);

/* modules.c */
TiaModule *tia_module_of(TiaMarking *marking, TiaSource *source);
TiaModule *tia_module_at(TiaMarking *marking, const char *path);
void tia_module_free(TiaModule *module);
TiaSymbol *tia_module_symbol(TiaMarking *marking, TiaModule *module, const char *name);
/* Those of the sources that the map has units of. It does not own them. */
GPtrArray *tia_loaded_paths(const TiaMarking *marking);
/* The map's counterpart of a unit as it is now, or TIA_NO_UNIT. */
guint tia_module_old_unit(const TiaModule *module, guint unit);
/* The reverse, with its module. */
guint tia_current_unit(TiaMarking *marking, guint old, TiaModule **module);
/* A link that says "LABEL text" about a unit. */
const TiaCause *tia_module_cause(TiaMarking *marking, const TiaModule *module, guint unit,
				 const TiaCause *from, const char *text);

static inline const TiaUnit *tia_module_unit(const TiaModule *module, guint unit)
{
	return &module->source->outline->units[unit];
}

/* The module that a dotted name starts with, or NULL. `rest` gets what follows it. */
TiaModule *tia_module_named(TiaMarking *marking, const char *dotted, const char **rest);
/* The dotted name of a class or a function. */
char *tia_module_dotted(const TiaModule *module, guint unit);

/* readers.c: finds, once, where every name of the loaded modules is used. */
void tia_readers_index(TiaMarking *marking);
void tia_readers_clear(TiaReaders *readers);

/* mark.c */
/* Marks whatever ran this unit; nothing if the map lacks it. */
void tia_mark_run(TiaMarking *marking, TiaModule *module, guint unit, TiaMark mark);
/* NULL if the map has no such fact. */
TiaMark *tia_relation_mark(const TiaMarking *marking, TiaFactKind kind, const char *key);
/* Marks whatever has that fact, which is one without a value. */
void tia_mark_relation(TiaMarking *marking, TiaFactKind kind, const char *key, TiaMark mark);
/* Marks a global. tia_spread() passes that on to its readers. */
void tia_mark_symbol(TiaMarking *marking, TiaModule *module, const char *name, TiaMark mark);
/* Marks the code at one place where `name` is used. */
void tia_mark_reader(TiaMarking *marking, const TiaReader *reader, const char *name, TiaMark mark);
/* `owner` is a path, a dotted name, or "" for any object. */
void tia_mark_lookup(TiaMarking *marking, const char *owner, const char *name, TiaMark mark);
/* Evaluating a unit at import may now give something else. */
void tia_doubt(TiaMarking *marking, TiaModule *module, guint unit, const TiaCause *cause);
/* Likewise for running the module, with no unit to blame. */
void tia_doubt_module(TiaMarking *marking, TiaModule *module, const TiaCause *cause);
/* A hit if the mark satisfies a watch, and else nothing. */
TiaMark tia_settle(const TiaMarking *marking, TiaMark mark);
/* Makes a hit of a mark on what ran where no touch of a class is seen, if any touch would. */
TiaMark tia_settle_unseen(const TiaMarking *marking, TiaMark mark);
/* Marks the names that a unit, new or old, binds in `owner`: a class, or TIA_NO_UNIT. */
void tia_mark_bound_names(TiaMarking *marking, TiaModule *module, guint owner,
			  const TiaShape *shape, TiaMark mark);

/* symbols.c */
void tia_spread_symbol(TiaMarking *marking, TiaSymbol *symbol);
/* The names that are asked of a module, and that it does not bind. */
void tia_mark_unbound_names(TiaMarking *marking, TiaModule *module, TiaMark mark);

/* spread.c: spreads all marks as far as they go. */
void tia_spread(TiaMarking *marking);
/* Then those of what tests have filled or left, too late for any import. */
void tia_spread_among_tests(TiaMarking *marking);

/* The rules, each in the file of its name. */
void tia_rule_whole_map(TiaMarking *marking);
void tia_rule_facts(TiaMarking *marking);
void tia_rule_files(TiaMarking *marking);
void tia_rule_cache(TiaMarking *marking, guint old);
/* Tests have filled a container that the globals of this unit hold. */
void tia_rule_container(TiaMarking *marking, TiaModule *module, guint unit, TiaMark mark);

void tia_rule_units(TiaMarking *marking, TiaModule *module, gboolean is_wholly_changed);

/* rule-state.c */
void tia_need_survey(TiaMarking *marking, const TiaCause *cause);
/* Whether the map has the slots of a module, so that a survey shows what a change does to them. */
gboolean tia_is_surveyed(TiaMarking *marking, const TiaModule *module);
void tia_rule_state(TiaMarking *marking);
/* Whether a survey is needed, and none could be had. */
gboolean tia_awaits_survey(const TiaMarking *marking);

/* rule-slots.c */
/* A slot has changed, come or gone. Either of the pair may be NULL. */
void tia_rule_slot(TiaMarking *marking, const char *owner, const TiaSlotPair *pair,
		   const TiaCause *from);
/* What a library has looked up differs. `kind` and `key` give the fact that later tests have. */
void tia_rule_kept_lookup(TiaMarking *marking, TiaFactKind kind, const char *key,
			  const TiaCause *cause);
void tia_rule_lost_class(TiaMarking *marking, const char *class);
/* Code may reach it as an attribute of its package, which nothing sets now. */
void tia_rule_lost_library(TiaMarking *marking, const char *module, TiaMark mark);
void tia_rule_library(TiaMarking *marking, const char *module, TiaMark mark);

/* rule-tables.c: a table is given as "module:global". */
void tia_rule_entry(TiaMarking *marking, const char *table, const TiaSlotPair *pair,
		    const TiaCause *from);
/* What no entry shows. `slots` are the survey's. */
void tia_rule_tables(TiaMarking *marking, const TiaSlots *slots);

/* rule-unsure.c: returns whether it marked anything. */
gboolean tia_rule_unsure(TiaMarking *marking);

typedef enum {
	TIA_MEMBER_VALUE,
	TIA_MEMBER_METHOD,
	TIA_MEMBER_METADATA, /* a docstring or annotations */
} TiaMemberChange;

/* rule-classes.c: a class is given by its dotted name. */
TiaClassMarks *tia_class_marks_new(void);
void tia_class_marks_free(TiaClassMarks *classes);
TiaMask tia_namers_of_member(const TiaMarking *marking, const char *name);
void tia_rule_member(TiaMarking *marking, const char *class, const char *name,
		     TiaMemberChange change, TiaMark mark);
void tia_rule_class(TiaMarking *marking, const char *class, TiaMark mark);
/* The namer bit for what only the tests that touch a class can see; 0 if none has touched it. */
TiaMask tia_seen_through(TiaMarking *marking, guint32 part, const TiaCause *cause);
/* Likewise for what tests have put in a class. */
TiaMask tia_seen_as_filled(TiaMarking *marking, const char *class, const TiaCause *cause);
void tia_rule_constructor(TiaMarking *marking, TiaModule *module, guint constructor,
			  const TiaCause *cause);
/* The docstring or the annotations of a unit have changed. */
void tia_rule_metadata(TiaMarking *marking, TiaModule *module, guint unit, const char *name,
		       const TiaCause *cause);

/* rule-left-state.c */
void tia_rule_variable(TiaMarking *marking, const char *name, TiaMark mark);
void tia_rule_written_facts(TiaMarking *marking, const GArray *written);
/* Returns whether the recorded tests left a global changed that tests used to leave alone. */
gboolean tia_rule_left_state(TiaMarking *marking, const TiaMap *recorded);

/* rule-databases.c */
/* For each set-up in doubt, gives a cause to one test that makes it, or marks all its users. */
void tia_rule_set_ups(TiaMarking *marking, const TiaCause **causes);
/* Settles those doubts by the tables that a run has made. */
void tia_rule_made_tables(TiaMarking *marking, const TiaMap *recorded);
/* Returns whether the recorded tests leave other rows than before, where a test can meet them. */
gboolean tia_rule_left_rows(TiaMarking *marking, const TiaMap *recorded);

/* rule-leavers.c */
/* Here and below, `causes` has why each test is selected so far. */
void tia_rule_leavers(TiaMarking *marking, const TiaCause *const *causes);
/* Returns whether a recorded test meets what others leave, which have not run. */
gboolean tia_rule_leavers_now_met(TiaMarking *marking, const TiaCause *const *causes,
				  const TiaMap *recorded);

/* rule-left-keys.c */
void tia_rule_left_keys(TiaMarking *marking, const TiaCause *const *causes);
/* Returns whether the recorded tests leave a key whose readers were not selected. */
gboolean tia_rule_keys_now_left(TiaMarking *marking, const TiaCause *const *causes,
				const TiaMap *recorded);

/* rule-pytest.c */
void tia_rule_pytest_name(TiaMarking *marking, TiaSymbol *symbol, TiaMark mark);
/* Reopens the files whose tests a survey has otherwise than the map. */
void tia_rule_pytest_collection(TiaMarking *marking);
void tia_reopen(TiaMarking *marking, guint file, const TiaCause *cause,
		gboolean may_hold_new_tests);

/* rule-tests.c: sets, for each test, why its evidence no longer holds. It may add marks. */
void tia_rule_tests(TiaMarking *marking, const TiaCause **causes);
/* Whether that test is gone, by itself or with its file. */
gboolean tia_is_deleted(const TiaMarking *marking, guint test);
/* Whether it is about to run, for one of `causes` or for want of a pass. */
gboolean tia_is_due(const TiaMarking *marking, const TiaCause *const *causes, guint test);

#endif
