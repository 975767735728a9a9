#!/bin/sh

test_description='drift record and drift check, on an ordinary project'

. ./test-lib.sh
# shellcheck source=t/lib-drift.sh
. "$TIA_SOURCE_DIR/t/lib-drift.sh"

test_expect_success 'a check needs a recording' '
	new_repo "my shöp" &&
	printf "[pytest]\npythonpath = src\n" >pytest.ini &&
	echo | write src/shop/__init__.py &&
	echo 5 >src/shop/fee.txt &&
	write src/shop/price.py <<-EOF &&
		import os

		RATE = 20


		def _round(cents, step):
		    return cents - cents % step


		def tax(cents, rate=None):
		    return cents * (rate or RATE) // 100


		def gross(cents):
		    total = cents + tax(cents)
		    return _round(total, 1)


		def label(name, suffix="!"):
		    return name.strip() + suffix


		def fee():
		    with open(os.path.join(os.path.dirname(__file__), "fee.txt")) as file:
		        return int(file.read())


		def unused(x):
		    return x + 1
	EOF
	write tests/test_price.py <<-EOF &&
		from shop import price

		def test_gross():
		    for cents in 100_000, 7, 100, 7, 7:
		        assert price.gross(cents) >= cents

		def test_label(): assert price.label(" a ")
		def test_fee(): assert price.fee()
	EOF
	commit_all &&
	test_expect_code 128 git tia drift check 2>../err &&
	grep "hint: run .git tia drift record" ../err
'

test_expect_success 'record finds a src layout, and keeps each input once' '
	record_calls &&
	says "3 passed" &&
	says "recorded 11 inputs of 5 functions"
'

test_expect_success 'the recording is private to the git directory' '
	test -z "$(git status --porcelain)" &&
	test -z "$(git for-each-ref refs/notes)" &&
	test "$(stat -c %a .git/tia/drift-recording)" = 600
'

test_expect_success 'unchanged code replays nothing, and with --all shows no drift' '
	check 0 && says "no recorded input reaches a change" &&
	check 0 --all && says "no drift in 11 compared inputs"
'

test_expect_success 'renamed locals and CRLF are no drift, and replay only what reaches them' '
	test_when_finished "git checkout -q ." &&
	swap src/shop/price.py total sum_ &&
	sed -i "s/\$/\r/; 1s/^/\xef\xbb\xbf/" src/shop/price.py &&
	check 0 && says "no drift in 3 compared inputs"
'

test_expect_success 'a difference that the tests miss is shown with its smallest input' '
	test_when_finished "git checkout -q ." &&
	swap src/shop/price.py "// 100" "// 100 + (cents > 50)" &&
	(cd tests && test_expect_code 1 git tia drift check) >../out &&
	lines_are ../out \
		"drift in 2 functions: 4 of 6 compared inputs differ (11 recorded)" \
		"" \
		"src/shop/price.py: gross: 2 of 3 inputs differ" \
		"    input:  (cents=100)" \
		"    before: returns 120" \
		"    after:  returns 121" \
		"" \
		"src/shop/price.py: tax: 2 of 3 inputs differ" \
		"    input:  (cents=100)" \
		"    before: returns 20" \
		"    after:  returns 21"
'

test_expect_success 'two revisions are compared, whatever the work tree holds' '
	test_when_finished "git reset -q --hard HEAD^" &&
	swap src/shop/price.py "name.strip()" "name" && commit_all &&
	echo "raise SystemExit" >src/shop/price.py &&
	check 1 --json HEAD^ HEAD &&
	holds "list(differing) == [\"label\"] and after == \"$(git rev-parse HEAD)\"" &&
	test "$(cat src/shop/price.py)" = "raise SystemExit"
'

test_expect_success 'a constant, a default and a data file reach their readers' '
	test_when_finished "git checkout -q ." &&
	swap src/shop/price.py "RATE = 20" "RATE = 21" &&
	swap src/shop/price.py "suffix=\"!\"" "suffix=\"?\"" &&
	echo 6 >src/shop/fee.txt &&
	check 1 --json &&
	holds "set(differing) == {\"gross\", \"tax\", \"label\", \"fee\"}" &&
	holds "[s[\"function\"] for s in signatures] == [\"label\"]"
'

test_expect_success 'with a map, a constant replays only the inputs of the tests that it affects' '
	test_when_finished "git checkout -q ." &&
	git tia record >/dev/null &&
	swap src/shop/price.py "RATE = 20" "RATE = 21" &&
	check 1 --json &&
	holds "set(differing) == {\"gross\", \"tax\"} and inputs[\"same\"] + inputs[\"different\"] == 9"
'

test_expect_success 'new parameters of a private function, and code with no input, are only listed' '
	test_when_finished "git checkout -q ." &&
	swap src/shop/price.py "_round(cents, step)" "_round(step, cents)" &&
	swap src/shop/price.py "_round(total, 1)" "_round(1, total)" &&
	swap src/shop/price.py "x + 1" "x + 2" &&
	check 0 &&
	says "_round(cents, step) -> (step, cents)" &&
	says "unused (no recorded input)" &&
	says "_round (no input could be compared; its callers ran it for 3 inputs)"
'

test_expect_success 'removing a public function that the suite calls is drift; moving it is not' '
	test_when_finished "git checkout -q . && git clean -qfd" &&
	swap src/shop/price.py "def label" "def caption" &&
	swap src/shop/price.py "def unused" "def idle" &&
	check 1 --json &&
	holds "{r[\"function\"]: r[\"is_difference\"] for r in removed} == dict(label=True, unused=False)" &&
	git show HEAD:src/shop/price.py >src/shop/text.py &&
	echo "from shop.text import label" >>src/shop/price.py &&
	check 0 --json &&
	holds "[r[\"function\"] for r in removed] == [\"unused\"]"
'

test_expect_success 'a module that no longer imports is drift' '
	test_when_finished "git checkout -q ." &&
	echo "def broken(:" >>src/shop/price.py &&
	check 1 && says "shop.price raises SyntaxError"
'

test_expect_success 'a call that was added after the recording still leads to the change' '
	test_when_finished "git reset -q --hard HEAD^" &&
	swap src/shop/price.py "name.strip() + suffix" "name * unused(0)" && commit_all &&
	swap src/shop/price.py "x + 1" "x + 2" &&
	check 1 --json && holds "list(differing) == [\"label\"]"
'

test_expect_success '--package, --subdir and --cap narrow the recording' '
	echo "def other(): return 1" >other.py &&
	printf "import other\ndef test_other(): other.other()\n" >test_other.py &&
	record_calls --package other && says "recorded 1 input of 1 function" &&
	record_calls --subdir src --cap 2 && says "recorded 8 inputs of 5 functions"
'

test_expect_success 'a run that goes wrong leaves the last recording' '
	cp .git/tia/drift-recording ../kept &&
	test_expect_code 128 git tia drift record --package absent 2>../err &&
	grep "no Python code to record" ../err &&
	test_expect_code 128 git tia drift record -- --no-such-option 2>../err &&
	grep "nothing was recorded" ../err &&
	cmp ../kept .git/tia/drift-recording
'

test_expect_success 'bad arguments and a damaged recording are named' '
	test_expect_code 129 git tia drift &&
	test_expect_code 129 git tia drift replay &&
	test_expect_code 129 git tia drift check --timeout soon 2>../err &&
	grep "bad value .soon. for --timeout" ../err &&
	test_expect_code 128 git tia drift check no-such-revision &&
	truncate -s -1 .git/tia/drift-recording &&
	test_expect_code 128 git tia drift check 2>../err &&
	grep damaged ../err
'

test_done
