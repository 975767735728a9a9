#ifndef TIA_REPORT_YAML_H
#define TIA_REPORT_YAML_H

/* Any text as a YAML scalar on one line. */
char *tia_yaml_quote(const char *text);

#endif
