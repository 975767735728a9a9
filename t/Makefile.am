# `make check T='t0010-*.sh'` runs some of the scripts.
T = t[0-9]*.sh
JOBS = $$(getconf _NPROCESSORS_ONLN)

check-local: all
	cd $(srcdir)/t && TIA_BUILD_DIR='$(abs_builddir)' prove -j "$(JOBS)" --exec sh $(T)

# t/perf/README says what BENCH takes.
bench: all
	PATH='$(abs_builddir)/git-tia':"$$PATH" $(srcdir)/t/perf/selection $(BENCH)

.PHONY: bench
EXTRA_DIST += t bootstrap
