#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='the judge, whose cases compare selective runs with full ones'

. ./test-lib.sh

test_expect_success 'no case misses a failure, or runs a bystander' '
	"$TIA_SOURCE_DIR/t/judge/run-cases" --jobs "$(getconf _NPROCESSORS_ONLN)"
'

test_done
