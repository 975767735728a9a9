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

test_expect_success PYTEST_COV 'a data file that is cut short is refused' '
	head -c 5000 .coverage >../cut && refused "cut: not a whole data file" git tia coverage add ../cut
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
