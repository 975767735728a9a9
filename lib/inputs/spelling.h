#ifndef TIA_INPUTS_SPELLING_H
#define TIA_INPUTS_SPELLING_H

#include "inputs/files.h"
#include "inputs/interpreter.h"
#include "select/inputs.h"

/* The text of libraries and data files, which shows whether they could look a name up. */
typedef struct TiaCorpus TiaCorpus;

/* Without an interpreter, or with too much text, it may spell any name. */
TiaCorpus *tia_corpus_new(TiaFiles *files, const TiaInterpreter *interpreter,
			  const TiaOutsiders *outsiders);
void tia_corpus_free(TiaCorpus *corpus);

gboolean tia_corpus_may_spell(const TiaCorpus *corpus, const char *name);

#endif
