#!/bin/sh

test_description='each rule of selection, against a map in memory'

. ./test-lib.sh

test_expect_success 'the rules select what they should, and no more' '
	"$TIA_BUILD_DIR/t/unit/select"
'

test_done
