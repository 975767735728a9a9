#ifndef TIA_SELECT_ANALYSIS_H
#define TIA_SELECT_ANALYSIS_H

/* What the rules share while they work out an impact. Nothing outside lib/select includes this. */

#include "select/impact.h"
#include "select/marks.h"
#include "select/pairing.h"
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
	TiaMark as_class;  /* of the members of the class that it is */
	TiaMark as_holder; /* of a container that it holds */
	TiaMask unspread;  /* the bits that its readers have yet to get */
	GArray *readers;   /* TiaReader */
} TiaSymbol;

struct TiaModule {
	TiaSource *source;
	const TiaFile *file; /* NULL if the map lacks it */
	guint flags;	     /* TiaFileFlags; for a new file, those that it is likely to get */
	TiaPairing *pairing; /* NULL if the map has no units of it */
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

/* What has been found out about a file of the map. */
typedef struct {
	TiaModule *module;	  /* NULL until it is needed */
	TiaMark tests;		  /* applies to each of its tests */
	const TiaCause *reopened; /* why pytest has to collect it */
	const TiaCause *kept_for; /* or why it has to while any test runs */
	gboolean may_hold_new_tests;
	gboolean is_collected; /* for either reason, or for a selected test */
	gboolean is_changed;
} TiaFileState;

/* A slot that a survey has otherwise than the map. */
typedef struct {
	const char *owner;
	TiaSlotPair pair;
} TiaDifference;

struct TiaImpact {
	const TiaMap *map;
	TiaInputs *inputs;
	const TiaSettings *settings;
	TiaPlan *plan;
	TiaProgram *program;
	TiaBudget *budget; /* the program's */
	TiaWatches *watches;

	TiaFileState *files; /* these four are indexed as the map is */
	TiaMark *units;	     /* the marks on having run a unit */
	TiaMark *facts;
	TiaMark *sets;
	TiaDigest *observed;		/* each fact's value now */
	gboolean *is_deleted;		/* for each test, whether a survey has found it gone */
	const TiaCause **invalidations; /* for each test, why its evidence is void, or NULL */
	TiaMark everyone;		/* applies to all tests */
	gboolean is_among_tests; /* what spreads now is what tests have left for later ones */
	gboolean has_news;	 /* a mark has grown since the sets' were worked out */

	GHashTable *modules;	/* TiaSource -> TiaModule */
	GPtrArray *module_list; /* the same, in the order made */
	GHashTable *relations;	/* "KIND key" -> 1 + index of a fact without value */
	GQueue unspread;	/* TiaSymbol */
	GHashTable *attributes; /* name -> GArray of TiaReader; NULL until readers are indexed */
	GHashTable *externals;	/* likewise, by the dotted names that may be of a library's modules;
				   all under "" */
	GArray *unreadable;	/* TiaReader: code that may use any global at all */
	GHashTable *class_bits; /* holder bits; see rule-classes.c */
	GHashTable *parts;  /* part of a slot -> GPtrArray of classes; NULL until it is needed */
	TiaMask touch_bits; /* all of those */
	GHashTable *member_bits;    /* name of a changed member -> its namer bits */
	GHashTable *declared;	    /* the members of protocols that isinstance() checks */
	GHashTable *libraries;	    /* top-level names of those that the project's code uses */
	TiaOutsiders outsiders;	    /* empty until it is needed */
	GHashTable *spelled;	    /* name -> whether they may spell it */
	GPtrArray *new_tests;	    /* paths of new files that look like tests */
	const TiaCause *unsurveyed; /* why imports may now build something else, or NULL */
	TiaSlots *slots;	    /* the map's; NULL until they are needed */
	const char *survey_problem; /* why a survey has failed, or NULL */
	GArray *unexplained;	    /* TiaDifference; see rule-state.c */
	GHashTable *suspected;	    /* see rule-unsure.c */
	const TiaMap *survey;	    /* what they build now; NULL unless that has been compared */
	GHashTable *by_name;	    /* module's name -> TiaFile; NULL until it is needed */
	gboolean *repinned;	    /* for each fact; NULL until it is needed */
	TiaImpact *strict;	    /* see excuses.c; NULL until it is needed */
	TiaSettings strict_settings;
	guint64 excuse;	       /* the settings that it does without */
	GHashTable *kept;      /* see rule-fills.c; NULL until it is needed */
	GHashTable *importers; /* see rule-imports.c */
};

/* Where a walk through the files of the map and of the tree, in order of path, has come to. */
typedef struct {
	guint file;		   /* TIA_NO_FILE if only the tree has this path */
	const TiaTreeEntry *entry; /* NULL if only the map has it */
	guint next_file;
	guint next_entry;
} TiaFilePair;

/* impact.c: start with a zeroed pair. Returns FALSE at the end. */
gboolean tia_next_file_pair(const TiaImpact *impact, TiaFilePair *pair);

/* modules.c */
TiaModule *tia_module_of(TiaImpact *impact, TiaSource *source);
TiaModule *tia_module_at(TiaImpact *impact, const char *path);
void tia_module_free(TiaModule *module);
TiaSymbol *tia_module_symbol(TiaImpact *impact, TiaModule *module, const char *name);
/* Those of the sources that the map has units of. It does not own them. */
GPtrArray *tia_loaded_paths(const TiaImpact *impact);
/* The map's counterpart of a unit as it is now, or TIA_NO_UNIT. */
guint tia_module_old_unit(const TiaModule *module, guint unit);
/* The reverse, with its module. */
guint tia_current_unit(TiaImpact *impact, guint old, TiaModule **module);
/* A link that says "LABEL text" about a unit. */
const TiaCause *tia_module_cause(TiaImpact *impact, const TiaModule *module, guint unit,
				 const TiaCause *from, const char *text);

static inline const TiaUnit *tia_module_unit(const TiaModule *module, guint unit)
{
	return &module->source->outline->units[unit];
}

/* The module that a dotted name starts with, or NULL. `rest` gets what follows it. */
TiaModule *tia_module_named(TiaImpact *impact, const char *dotted, const char **rest);
/* The dotted name of a class or a function. */
char *tia_module_dotted(const TiaModule *module, guint unit);

/* readers.c: finds, once, where every name of the loaded modules is used. */
void tia_readers_index(TiaImpact *impact);

/* marking.c */
void tia_mark_run(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark);
/* NULL if the map has no such fact. */
TiaMark *tia_relation_mark(const TiaImpact *impact, TiaFactKind kind, const char *key);
void tia_mark_relation(TiaImpact *impact, TiaFactKind kind, const char *key, TiaMark mark);
void tia_mark_symbol(TiaImpact *impact, TiaModule *module, const char *name, TiaMark mark);
void tia_mark_reader(TiaImpact *impact, const TiaReader *reader, const char *name, TiaMark mark);
/* `owner` is a path, a dotted name, or "" for any object. */
void tia_mark_lookup(TiaImpact *impact, const char *owner, const char *name, TiaMark mark);
/* Evaluating a unit at import may now give something else. */
void tia_doubt(TiaImpact *impact, TiaModule *module, guint unit, const TiaCause *cause);
/* Likewise for running the module, with no unit to blame. */
void tia_doubt_module(TiaImpact *impact, TiaModule *module, const TiaCause *cause);
/* A hit if the mark satisfies a watch, and else nothing. */
TiaMark tia_settle(const TiaImpact *impact, TiaMark mark);
/* Makes a hit of a mark on what ran where no touch of a class is seen, if any touch would. */
TiaMark tia_settle_unseen(const TiaImpact *impact, TiaMark mark);
/* Marks the names that a unit, new or old, binds in `owner`: a class, or TIA_NO_UNIT. */
void tia_mark_bound_names(TiaImpact *impact, TiaModule *module, guint owner, const TiaShape *shape,
			  TiaMark mark);

/* symbols.c */
void tia_spread_symbol(TiaImpact *impact, TiaSymbol *symbol);
/* The names that are asked of a module, and that it does not bind. */
void tia_mark_unbound_names(TiaImpact *impact, TiaModule *module, TiaMark mark);

/* spread.c: spreads all marks as far as they go. */
void tia_spread(TiaImpact *impact);
/* Then those of what tests have filled or left, too late for any import. */
void tia_spread_among_tests(TiaImpact *impact);

/* The rules, each in the file of its name. */
void tia_rule_whole_map(TiaImpact *impact);
void tia_rule_facts(TiaImpact *impact);
void tia_rule_files(TiaImpact *impact);
void tia_rule_fills(TiaImpact *impact, guint old);
/* Tests have filled a container that the globals of this unit hold. */
void tia_rule_holder(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark);

void tia_rule_units(TiaImpact *impact, TiaModule *module, gboolean is_wholly_changed);

/* rule-state.c */
void tia_need_survey(TiaImpact *impact, const TiaCause *cause);
/* Whether the map has the slots of a module, so that a survey shows what a change does to them. */
gboolean tia_is_surveyed(TiaImpact *impact, const TiaModule *module);
void tia_rule_state(TiaImpact *impact);
/* Whether a survey is needed, and none could be had. */
gboolean tia_awaits_survey(const TiaImpact *impact);

/* rule-slots.c */
/* A slot has changed, come or gone. Either of the pair may be NULL. */
void tia_rule_slot(TiaImpact *impact, const char *owner, const TiaSlotPair *pair,
		   const TiaCause *from);
/* What a library has looked up differs. `key` is that of the fact that later tests have. */
void tia_rule_kept_lookup(TiaImpact *impact, const char *key, const TiaCause *cause);
void tia_rule_lost_class(TiaImpact *impact, const char *class);
/* Code may reach it as an attribute of its package, which nothing sets now. */
void tia_rule_lost_library(TiaImpact *impact, const char *module, TiaMark mark);
void tia_rule_library(TiaImpact *impact, const char *module, TiaMark mark);

/* rule-unsure.c: returns whether it marked anything. */
gboolean tia_rule_unsure(TiaImpact *impact);

typedef enum {
	TIA_MEMBER_VALUE,
	TIA_MEMBER_METHOD,
	TIA_MEMBER_METADATA, /* a docstring or annotations */
} TiaMemberChange;

/* rule-classes.c: a class is given by its dotted name. */
void tia_rule_member(TiaImpact *impact, const char *class, const char *name, TiaMemberChange change,
		     TiaMark mark);
void tia_rule_class(TiaImpact *impact, const char *class, TiaMark mark);
/* The namer bit for what only the tests that touch a class can see; 0 if none has touched it. */
TiaMask tia_seen_through(TiaImpact *impact, guint32 part, const TiaCause *cause);
/* Likewise for what tests have put in a class. */
TiaMask tia_seen_as_filled(TiaImpact *impact, const char *class, const TiaCause *cause);
void tia_rule_constructor(TiaImpact *impact, TiaModule *module, guint constructor,
			  const TiaCause *cause);
/* The docstring or the annotations of a unit have changed. */
void tia_rule_metadata(TiaImpact *impact, TiaModule *module, guint unit, const char *name,
		       const TiaCause *cause);

/* rule-debris.c */
void tia_rule_variable(TiaImpact *impact, const char *name, TiaMark mark);
void tia_rule_written_facts(TiaImpact *impact, const GArray *written);
/* Returns whether the recorded tests left a global changed that tests used to leave alone. */
gboolean tia_rule_leaks(TiaImpact *impact, const TiaMap *recorded);

void tia_rule_pytest_name(TiaImpact *impact, TiaSymbol *symbol, TiaMark mark);
/* Reopens the files whose tests a survey has otherwise than the map. */
void tia_rule_pytest_collection(TiaImpact *impact);
void tia_reopen(TiaImpact *impact, guint file, const TiaCause *cause, gboolean may_hold_new_tests);

void tia_rule_keep_effects(TiaImpact *impact);

void tia_rule_steps(TiaImpact *impact);
void tia_rule_prerequisites(TiaImpact *impact);

/* rule-facts.c: whether the project's files have changed in what decides a fact of the machine. */
gboolean tia_is_repinned(TiaImpact *impact, guint fact);

/* rule-red.c */
void tia_rule_red_runs(TiaImpact *impact);

/* excuses.c */
/* The same impact without the settings that leave tests out. NULL if they have made no difference.
 */
TiaImpact *tia_impact_strict(TiaImpact *impact);
/* Whether a pending test is one that the present settings leave out. */
gboolean tia_is_excused(const TiaImpact *impact, const TiaTest *test);
/* What a test's excuse becomes once only the strict impact has selected it. */
guint64 tia_add_excuse(const TiaImpact *impact, const TiaTest *test);
void tia_note_excused(TiaImpact *impact);

/* verdicts.c */
void tia_judge_tests(TiaImpact *impact);
void tia_list_collects(TiaImpact *impact);

#endif
