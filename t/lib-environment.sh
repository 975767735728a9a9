# shellcheck shell=sh
# Drops the caller's GIT_* variables, with which git would act on the caller's files.

# A line of a value can look like a name, and unsetting that one too does no harm.
# shellcheck disable=SC2046 # a list of names
unset GIT_DIR $(env | LC_ALL=C sed -n 's/^\(GIT_[A-Za-z0-9_]*\)=.*/\1/p')
