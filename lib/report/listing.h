#ifndef TIA_REPORT_LISTING_H
#define TIA_REPORT_LISTING_H

#include "base/json.h"
#include "select/plan.h"

/* A plan for programs to read. */

/*
 * The ids of the selected tests in the plan's order, after the path of each file that may hold new
 * ones. With `with_rest`, the skipped tests follow. The strings are borrowed.
 */
GPtrArray *tia_report_list(const TiaPlan *plan, gboolean with_rest);
/* The same to be printed: "./" goes before one that could pass for an option. */
GPtrArray *tia_report_ids(const TiaPlan *plan, gboolean with_rest);

/*
 * The same as arguments for a pytest that starts in the directory `prefix` ("" or "sub/"). Unless
 * the order matters, a file stands for its tests where all are selected. Arguments are safe
 * even once a shell has split them into words, or else the result is NULL.
 */
GPtrArray *tia_report_arguments(const TiaPlan *plan, const char *prefix, gboolean is_ordered,
				gboolean with_rest);

/* The fields are as for the functions above. */
typedef struct {
	gboolean as_arguments;
	gboolean for_benchmarks; /* the argument is then one pattern for ASV */
	gboolean is_ordered;
	gboolean with_rest;
	gboolean is_raw; /* the items are printed with their control characters */
	const char *prefix;
} TiaListOptions;

/* Ids or arguments; or just ":all", with a notice that says why no list will do. */
GPtrArray *tia_report_items(const TiaPlan *plan, const TiaListOptions *options);

json_t *tia_report_json(const TiaPlan *plan, gboolean with_rest);

#endif
