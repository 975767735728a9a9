# shellcheck shell=sh
# What the coverage scripts share.

load_pytest_cov() {
	load_plugins
	pytest --help 2>/dev/null | grep -q -e --cov-context && test_set_prereq PYTEST_COV
}

# sources FILE...: files of 20 lines each, older than any report that a test writes.
sources() {
	for source_file; do
		seq 20 | awk -v name="$source_file" '{ print name, $0 }' | write "$source_file" &&
			touch -t 200001010000 "$source_file" || return 1
	done
}

# record_of FILE [LINE,COUNT...]: prints one LCOV record.
record_of() {
	printf 'SF:%s\n' "$1" && shift && printf 'DA:%s\n' "$@" && echo end_of_record
}

# json_is FILE EXPRESSION VALUE: both are Python, and `it` is the content of the file.
json_is() {
	python3 -c '
import json, sys
it = json.load(open(sys.argv[1], encoding="utf-8"))
actual, expected = (eval(f"({text})") for text in sys.argv[2:])
assert actual == expected, f"{actual!r} is not {expected!r}"' "$@"
}

# totals_are LINES BRANCHES: each as COVERED/TOTAL, in the note nearest to HEAD.
totals_are() {
	git tia coverage status --format json >../status.json &&
		json_is ../status.json \
			'["{covered}/{total}".format(**it[key]) for key in ("lines", "branches")]' \
			"['$1', '$2']"
}

# refused MESSAGE COMMAND...: it is fatal, and says why.
refused() {
	expected_message=$1
	shift
	test_expect_code 128 "$@" 2>../err && grep -F -e "$expected_message" ../err
}
