#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='report --html'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"

command -v chromium >/dev/null && test_set_prereq CHROMIUM

# section NAME: that part of ../dom.
section() {
	tr -d '\n' <../dom | sed "s|.*<section id=\"$1\">||; s|</section>.*||"
}

test_expect_success 'with nothing stored, each part says that it has no data' '
	new_project project && git tia report --html ../page.html >../out && test_must_be_empty ../out &&
	test "$(grep -o "No data" ../page.html | wc -l)" = 3 && ! grep "<svg" ../page.html
'

test_expect_success 'the page refers to no other file' '
	name="<img src=x onerror=alert(1)>&.c" && sources "$name" && commit_all &&
	{ record_of calc.py 1,1 2,0 && record_of "$name" 1,0 2,0; } >../report && git tia coverage add ../report &&
	git tia record && git commit -q --allow-empty -m next && git tia audit &&
	swap calc.py "a + b" "b + a" &&
	{ record_of calc.py 1,1 2,1 && record_of "$name" 1,1 2,0; } >../report && git tia coverage add ../report &&
	git tia report --html ../page.html && git tia report --html - | cmp - ../page.html &&
	! grep -E "<(script|link|img)|href=|url\(" ../page.html
'

test_expect_success CHROMIUM 'Chromium finds the impact, the trend, the churn and the audits' '
	chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
		--host-resolver-rules="MAP * ~NOTFOUND" --user-data-dir="$PWD/../profile" \
		--dump-dom "file://$PWD/../page.html" >../dom &&
	section impact | grep "<code>test_calc.py::test_add</code>" &&
	section trend | grep "lines 1 of 4 (25.0%).*lines 3 of 4 (75.0%)" &&
	section churn | grep "<circle[^>]*><title>calc.py: lines 2 of 2" &&
	section audits | grep "In 1 audit on this machine" &&
	grep -F "<code>&lt;img src=x onerror=alert(1)&gt;&amp;.c</code>" ../dom && ! grep "<img" ../dom
'

test_expect_success 'a page that cannot be written is fatal' '
	refused "cannot write the page" git tia report --html absent/page.html
'

test_done
