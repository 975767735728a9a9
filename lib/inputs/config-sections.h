#ifndef TIA_INPUTS_CONFIG_SECTIONS_H
#define TIA_INPUTS_CONFIG_SECTIONS_H

#include "inputs/files.h"

/*
 * The value of TIA_FACT_CONFIG: pytest's sections of a file. pyproject.toml and its kin change
 * often, and seldom in a line that pytest reads.
 */
TiaDigest tia_observe_config(TiaFiles *files, const char *path);

#endif
