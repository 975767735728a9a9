EXTRA_DIST += .pre-commit-hooks.yaml hooks/script

# The program carries the script as a C string.
CLEANFILES += hooks/script.inc
lib/run/hook-script.$(OBJEXT): hooks/script.inc
hooks/script.inc: hooks/script
	$(AM_V_GEN)$(MKDIR_P) hooks && sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $(srcdir)/hooks/script >$@
