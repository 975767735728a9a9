AM_CPPFLAGS = -I$(srcdir)/lib -Igit-tia -DTIA_DATADIR='"$(pkgdatadir)"' \
	-DTIA_LIBDIR='"$(pkglibdir)"' $(DEPS_CFLAGS) $(MSGPACK_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra
ARFLAGS = cr
LDADD = libtia.a $(grammar_objects) $(DEPS_LIBS) $(MSGPACK_LIBS) $(GRAMMAR_LIBS)

noinst_LIBRARIES = libtia.a
EXTRA_DIST =
CLEANFILES =

include git-tia/Makefile.am
include git-tia/packages.am
include hooks/Makefile.am
include lib/Makefile.am
include lib/recorder/Makefile.am
include man/Makefile.am
include t/Makefile.am
include t/fuzz/Makefile.am

if BUILD_GRAMMAR
grammar_objects = grammar-parser.o grammar-scanner.o
CLEANFILES += $(grammar_objects)
grammar-parser.o: $(GRAMMAR_DIR)/src/parser.c
	$(AM_V_CC)$(CC) $(CFLAGS) -I$(GRAMMAR_DIR)/src -c -o $@ $(GRAMMAR_DIR)/src/parser.c
grammar-scanner.o: $(GRAMMAR_DIR)/src/scanner.c
	$(AM_V_CC)$(CC) $(CFLAGS) -I$(GRAMMAR_DIR)/src -c -o $@ $(GRAMMAR_DIR)/src/scanner.c
endif
