#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='the data file of coverage.py'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"
load_pytest_cov

# measure [OPTION...]: runs the tests, then has the same Python's coverage.py write ../own.json.
measure() {
	pytest -q --cov=. "$@" &&
		$(sed -n '1s/^#!//p' "$(command -v pytest)") -m coverage json -o ../own.json
}

# agrees REPORT: its lines add up, file by file, to what coverage.py itself wrote as JSON.
agrees() {
	git tia coverage add --replace "$1" &&
		git tia coverage status --format json >../out &&
		json_is ../out '{f["path"]: (f["lines"]["covered"], f["lines"]["total"]) for f in it["files"]}' \
			'{path: (f["summary"]["covered_lines"], f["summary"]["num_statements"])
			for path, f in json.load(open("../own.json"))["files"].items()}'
}

test_expect_success PYTEST_COV 'line bitmaps give the totals of coverage.py, and are only read' '
	new_project data && cp "$TIA_SOURCE_DIR/t/t0602/shapes.txt" shapes.py &&
	echo "unused = 1" >never.py &&
	printf "import shapes\ndef test_sign(): assert shapes.sign(5) == 1\n" >test_shapes.py &&
	commit_all && measure &&
	cp .coverage ../before && agrees .coverage && cmp ../before .coverage
'

test_expect_success PYTEST_COV 'so do arcs, with the exclusions in pyproject.toml' '
	write pyproject.toml <<-\END &&
	[tool.coverage.report]
	exclude_lines = ["raise NotImplementedError", "class Box"]
	omit = ["never.py"]
	END
	measure --cov-branch --cov-report=xml:../own.xml &&
	agrees .coverage && json_is ../out "it[\"branches\"][\"percent\"]" None
'

test_expect_success PYTEST_COV 'its XML gives its branches too' '
	agrees ../own.xml &&
	json_is ../own.json "it[\"totals\"][\"covered_branches\"], it[\"totals\"][\"num_branches\"]" \
		"*list(json.load(open(\"../out\"))[\"branches\"].values())[:2],"
'

test_expect_success PYTEST_COV '.coveragerc comes before pyproject.toml' '
	printf "[report]\nexclude_lines =\n  def partly\n  def skipped\nomit = calc.py, never.py\n" >.coveragerc &&
	git add -f .coveragerc && measure && agrees .coverage
'

test_expect_success PYTEST_COV 'coverage.py is asked, so variables, plugins and its own patterns count' '
	write tweak.py <<-\END && echo "x = 1" | write pkg/sub/deep.py && touch pkg/__init__.py pkg/sub/__init__.py &&
		import coverage
		class Tweak(coverage.CoveragePlugin):
		    def configure(self, config): config.set_option("report:exclude_lines", ["class Box"])
		def coverage_init(registry, options): registry.add_configurer(Tweak())
	END
	printf "[run]\nplugins = tweak\n[report]\nomit = \${LEFT_OUT}, pkg/*.py\n" >.coveragerc &&
	(PYTHONPATH=. LEFT_OUT=calc.py && export PYTHONPATH LEFT_OUT && measure && unset PYTHONPATH && agrees .coverage) &&
	! grep "\"calc.py" ../out && git rm -qf .coveragerc
'

test_expect_success PYTEST_COV 'so does the file that --cov-config names' '
	printf "[report]\nexclude_lines = def partly\n" | write conf/cov.ini &&
	printf "[pytest]\naddopts = --cov-config=conf/cov.ini\n" >pytest.ini &&
	(COVERAGE_RCFILE=conf/cov.ini && export COVERAGE_RCFILE && measure && agrees .coverage) &&
	agrees .coverage && rm pytest.ini
'

# data_of VERSION LINE...: a data file in which that coverage.py saw these lines of new.py run.
data_of() {
	python3 - "$@" <<-'END'
		import os, sqlite3, sys, coverage
		data = coverage.CoverageData("../ran")
		data.erase()
		data.add_lines({os.path.abspath("new.py"): dict.fromkeys(map(int, sys.argv[2:]))})
		with sqlite3.connect("../ran") as database:
		    database.execute("UPDATE meta SET value = ? WHERE key = 'version'", sys.argv[1:2])
	END
}

patch_is() {
	git tia coverage check --report ../ran --format json >../out 2>../err &&
		json_is ../out 'it["lines"]["covered"], it["lines"]["total"]' "$1, $2"
}

test_expect_success PYTEST_COV 'syntax that is newer than the grammar is judged line by line' '
	new_project syntax && write new.py <<-\END &&
		lazy import json
		def untested[T = int](n):
		    try:
		        return t"{n!r:{"}"}} {d["("]}"
		    except A, B, C:
		        unheard of: syntax(
		            1)
		    else:
		        pass
	END
	data_of 7.99.0 1 2 && patch_is 2 7 &&
	test_expect_code 1 git tia coverage check --report ../ran --fail-under 90
'

test_expect_success PYTEST_COV '.coveragerc.toml is read, also if that coverage.py cannot be asked' '
	for table in report tool.coverage.report; do
		printf "[%s]\nexclude_also = [\"def untested\"]\n" $table >.coveragerc.toml &&
		git add -f .coveragerc.toml && patch_is 1 1 || return 1
	done && data_of 7.12.0 1 2 && patch_is 2 7
'

test_expect_success PYTEST_COV 'what cannot be read never counts as covered' '
	printf "x = 1\n\ny = (\n" >new.py && data_of 7.12.0 1 3 && patch_is 0 2 && grep "not readable" ../err
'

test_expect_success PYTEST_COV 'a data file that is cut short is refused' '
	head -c 5000 ../data/.coverage >../cut && refused "cut: not a whole data file" git tia coverage add ../cut
'

test_expect_success PYTEST_COV 'contexts that share no line are suspected of truncation' '
	new_project contexts && pytest -q --cov=. --cov-context=test &&
	git tia coverage add >../out 2>../err &&
	grep "a map of 2 tests" ../out && grep "contexts look truncated" ../err && grep sysmon ../err &&
	echo "def test_zero(): assert calc.add(0, 0) == 0" >>test_calc.py &&
	pytest -q --cov=. --cov-context=test &&
	git tia coverage add >../out 2>../err && grep "a map of 3 tests$" ../out && ! grep truncated ../err
'

test_done
