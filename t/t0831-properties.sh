#!/bin/sh

test_description='seeded properties; `make check-properties` tries many more cases'

. ./test-lib.sh

: "${TIA_TEST_EDITS:=3000}" "${TIA_TEST_MODE:=quick}" "${TIA_TEST_SEED:=1}"
programs=$TIA_BUILD_DIR/t/properties

test_expect_success 'maps survive encoding, and merge in any order, any number of times' '
	"$programs/maps" -m "$TIA_TEST_MODE" --seed "$(printf "R02S%032x" "$TIA_TEST_SEED")"
'

test_expect_success 'an edit that changes the tree of CPython changes a fingerprint' '
	python3 "$TIA_SOURCE_DIR/t/properties/edits.py" "$programs/fingerprints" \
		"$TIA_TEST_EDITS" "$TIA_TEST_SEED"
'

test_done
