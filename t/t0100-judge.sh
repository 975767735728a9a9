#!/bin/sh

test_description='the judge, whose cases compare selective runs with full ones'

. ./test-lib.sh

test_expect_success 'no case misses a failure, or runs a bystander' '
	"$TIA_SOURCE_DIR/t/judge/run-cases" --jobs "$(getconf _NPROCESSORS_ONLN)"
'

test_done
