#!/bin/sh

test_description='a map in format version 1, which every later release has to open whole'

. ./test-lib.sh

# Never record this map again. A change to the format or to fingerprints has to migrate it.
fixture=$TIA_SOURCE_DIR/t/t0832

selects_all() {
	git tia select --format list | grep :: >../out &&
		lines_are ../out "test_shop.py::test_total[two]" test_shop.py::test_rate \
			test_shop.py::test_limit test_shop.py::test_broken
}

test_expect_success 'it is a note like any other' '
	new_repo shop && cp "$fixture/shop.txt" shop.py && cp "$fixture/test_shop.txt" test_shop.py &&
	echo 0.2 >rate.txt && commit_all && git config tia.environment warn &&
	git notes --ref tia/default add -C "$(git hash-object -w "$fixture/map")" &&
	git tia status >../out && grep "3 passed, 1 failed, 0 pending" ../out &&
	git tia select 2>&1 | grep "all 4 tests.*0.1.0" && selects_all
'

test_expect_success 'it is carried forward, and travels' '
	git commit -q --allow-empty -m next && git tia hook post-commit &&
	git tia export >../parcel && git clone -q . ../other && cd ../other && git tia import ../parcel &&
	git config tia.environment warn && selects_all
'

test_expect_success 'once its passes are confirmed, a change selects what it did' '
	test_expect_code 1 git tia run &&
	echo "# a comment" >>shop.py && selects test_shop.py::test_broken &&
	swap shop.py "sum(prices)" "sum(prices, 0)" && selects "test_shop.py::test_total[two]" test_shop.py::test_broken &&
	git checkout -q . && swap shop.py "LIMIT = 3" "LIMIT = 4" && selects test_shop.py::test_limit test_shop.py::test_broken &&
	git checkout -q . && echo 0.3 >rate.txt && selects test_shop.py::test_rate test_shop.py::test_broken
'

test_done
