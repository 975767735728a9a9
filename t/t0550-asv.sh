#!/bin/sh
test_description='ASV benchmarks that a change affects'
. ./test-lib.sh

command -v asv >/dev/null && test_set_prereq ASV

test_expect_success 'set up' '
	new_project project && printf "%s\n" .asv .asv-machine.json >>.gitignore &&
	echo "def up(text): return text.upper()" >words.py &&
	write asv.conf.json <<-\EOF &&
		{
		    // "benchmark_dir": "benchmarks",
		    "version": 1, "project": "calc", "project_url": "https://example.com/",
		    "repo": ".", "branches": ["main"], "benchmark_dir": "perf",
		    "results_dir": ".asv/results", "env_dir": ".asv/env",
		}
	EOF
	write perf/__init__.py </dev/null && write perf/text/__init__.py </dev/null &&
	write perf/sums.py <<-\EOF &&
		import calc

		class _Base:
		    def time_add(self, n): calc.add(n, n)

		class Sums(_Base):
		    params = [1, 2]
		    timeout = 10
		    def track_product(self, n): return calc.mul(n, n)

		def time_renamed(): calc.add(1, 1)
		time_renamed.benchmark_name = "other.time_name"
	EOF
	printf "def time_up():\n    import words\n    words.up(\"a\")\n" >perf/text/sums.py &&
	commit_all
'

test_expect_success 'the benchmarks that reach a change are listed' '
	echo "# edit" >>words.py &&
	git tia select --discover asv >../out && grep "1 of . benchmarks, inferred" ../out &&
	git tia select --discover asv --format list >../out && lines_are ../out text.sums.time_up &&
	git checkout -q words.py
'

test_expect_success ASV 'asv runs just those, under the names that are listed' '
	echo "# edit" >>calc.py && git config tia.fullShare 100 && asv machine --yes >/dev/null &&
	PYTHONPATH=$PWD asv run --python=same --quick --dry-run \
		--bench "$(git tia select --discover asv --format args)" >../log &&
	sed -n "s/^\[.*%\] ··· \([a-z][A-Za-z_.]*\) .*/\1/p" ../log | sort >../ran &&
	lines_are ../ran other.time_name sums.Sums.time_add sums.Sums.track_product &&
	git tia select --discover asv --format list >../out && diff -u ../ran ../out
'

test_expect_success 'the pattern matches none for a test, and all for a root file' '
	git checkout -q . && echo "# edit" >>test_calc.py &&
	git tia select --discover asv --format args >../out && lines_are ../out "(?!)" &&
	echo >>asv.conf.json &&
	git tia select --discover asv --format args >../out && lines_are ../out ".*"
'

test_expect_success 'a benchmark selects no test' '
	git checkout -q . && echo "# edit" >>perf/sums.py &&
	git tia select --format args >../out && lines_are ../out
'

test_expect_success 'a project without benchmarks is told so' '
	git rm -q asv.conf.json &&
	test_expect_code 128 git tia select --discover asv 2>../err && grep asv.conf.json ../err &&
	test_expect_code 129 git tia select --discover nose
'

test_done
