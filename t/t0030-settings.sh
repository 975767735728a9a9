#!/bin/sh

test_description='the tia.* settings'

. ./test-lib.sh

test_expect_success 'setup' '
	new_project settings &&
	printf "[pytest]\nmarkers = smoke\n" >pytest.ini &&
	write test_other.py <<-\EOF &&
		import pytest
		@pytest.mark.smoke
		def test_smoke(): pass
		def test_data(): open("data.txt").close()
	EOF
	echo 1 >data.txt &&
	echo 1 >schema.sql &&
	commit_all &&
	git tia record
'

test_expect_success 'tia.always takes a pattern or a marker' '
	git -c "tia.always=*::test_m*" -c tia.always=mark:smoke tia select --format list >../out &&
	lines_are ../out test_calc.py::test_mul test_other.py::test_smoke
'

test_expect_success 'tia.fullOn selects everything' '
	echo 2 >schema.sql &&
	selects &&
	git -c "tia.fullOn=*.sql" tia select --format args >../out &&
	lines_are ../out :all
'

test_expect_success 'a declared dependency ties a path to tests, from .gittia too' '
	printf "[tia \"db\"]\npath = *.sql\ntest = test_calc.py::test_add\n" >.gittia &&
	selects test_calc.py::test_add &&
	rm .gittia &&
	git checkout -q .
'

test_expect_success 'tia.ignore hides a change' '
	echo 2 >data.txt &&
	selects test_other.py::test_data &&
	git -c tia.ignore=data.txt tia select --format list >../out &&
	test_must_be_empty ../out &&
	git checkout -q .
'

test_expect_success 'each profile has its own map' '
	git -c tia.profile=other tia run 2>../err &&
	grep "no map" ../err &&
	git notes --ref tia/other list HEAD
'

test_expect_success 'a variable named by --env-var selects everything, and stays watched' '
	git tia record --env-var C_ONLY &&
	C_ONLY=1 git tia run 2>../err &&
	grep "all 4 tests.*C_ONLY is now set" ../err &&
	C_ONLY=2 git tia select --format args >../out &&
	lines_are ../out :all
'

test_expect_success 'tia.environment=warn names a difference and lets it pass' '
	git tia record &&
	TZ=Asia/Tokyo git -c tia.environment=warn tia select --format list >../out 2>../err &&
	test_must_be_empty ../out &&
	grep "TZ" ../err
'

test_expect_success 'options that can change an outcome select everything, and others nothing' '
	git tia select --format args -- -qx --tb short -n 2 --junitxml=a.xml >../out &&
	test_must_be_empty ../out &&
	git tia select --format args -- -W error >../out &&
	lines_are ../out :all
'

test_expect_success 'tia.command and tia.directory run a project in a subdirectory' '
	new_project inner &&
	mkdir service &&
	git mv calc.py test_calc.py service &&
	commit_all &&
	git config tia.directory service &&
	git config tia.command "env PYTHONHASHSEED=1 pytest -q" &&
	git tia record &&
	swap service/calc.py "a + b" "b + a" &&
	selects service/test_calc.py::test_add
'

test_expect_success 'a bad value names its key' '
	test_expect_code 128 git -c tia.profile=../x tia run 2>../err &&
	grep "tia.profile" ../err &&
	test_expect_code 128 git -c tia.db.path=x tia run 2>../err &&
	grep "tia.db needs both" ../err
'

test_done
