# shellcheck shell=sh
# What the drift scripts share. Output goes to ../out and ../err.

record_calls() {
	git tia drift record "$@" >../out 2>../err || { cat ../out ../err && false; }
}

# check STATUS [ARG...]: runs a check that has to end so.
check() {
	expected_status=$1
	shift
	test_expect_code "$expected_status" git tia drift check "$@" >../out
	actual_status=$?
	cat ../out
	return $actual_status
}

# says TEXT: the last output holds it.
says() {
	grep -qF -- "$1" ../out || { echo "the output lacks: $1" && false; }
}

# holds EXPRESSION: it is true of the last JSON report, whose members are its variables.
holds() {
	python3 -c '
import json, sys
report = json.load(open("../out"))
report["differing"] = {entry["function"]: entry for entry in report["differences"]}
assert eval(sys.argv[1], report), sys.argv[1]' "$1"
}
