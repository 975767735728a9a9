EXTRA_DIST += .pre-commit-hooks.yaml hooks/post-commit hooks/pre-push

# The program carries the scripts as C strings.
hook_strings = hooks/post-commit.inc hooks/pre-push.inc
quote_script = $(MKDIR_P) hooks && sed 's/[\\"]/\\&/g; s/.*/"&\\n"/'
CLEANFILES += $(hook_strings)
lib/hooks/install.$(OBJEXT): $(hook_strings)
hooks/post-commit.inc: hooks/post-commit
	$(AM_V_GEN)$(quote_script) $(srcdir)/hooks/post-commit >$@
hooks/pre-push.inc: hooks/pre-push
	$(AM_V_GEN)$(quote_script) $(srcdir)/hooks/pre-push >$@
