#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='answers for agents: mcp and report --format json'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"

node -e 'require("@modelcontextprotocol/sdk/client/index.js")' 2>/dev/null && test_set_prereq MCP_SDK

review() {
	git tia report --format json "$@" >../out
}

tests_to_run='[test for group in it["tests_to_run"] for test in group["tests"]]'
places='lambda key: [(found["path"], found["first_line"]) for found in it[key]]'

test_expect_success 'with no map and no report, the answer is inferred and has no data' '
	new_project project && echo "def test_other(): pass" >test_other.py && commit_all &&
	swap calc.py "a + b" "b + a" && review &&
	json_is ../out "it[\"basis\"], it[\"run_all\"], $tests_to_run" "\"inferred\", False, [\"test_calc.py\"]" &&
	json_is ../out "it[\"no_data\"], it[\"untested_changes\"], it[\"patch_coverage\"]" "[\"calc.py\"], [], None" &&
	json_is ../out "it[\"tests_to_update\"]" "[\"test_calc.py\"]" &&
	git checkout -q .
'

test_expect_success 'a file that has not changed gives the tests that use it' '
	git tia record && review -- calc.py &&
	json_is ../out "it[\"basis\"], $tests_to_run" \
		"\"measured\", [\"test_calc.py::test_add\", \"test_calc.py::test_mul\"]" &&
	grep "ask again" ../out &&
	review -- .gitignore && json_is ../out "it[\"run_all\"]" True &&
	refused "is not a file of this repository" review -- absent.py
'

test_expect_success 'the recorded map tells tested functions from untested ones' '
	git checkout -q -b topic && swap calc.py "a + b" "b + a" &&
	printf "\n\ndef div(a, b):\n    return a / b\n" >>calc.py && commit_all && review &&
	json_is ../out "$tests_to_run" "[\"test_calc.py::test_add\"]" &&
	json_is ../out "($places)(\"untested_changes\")" "[(\"calc.py\", 9)]" &&
	json_is ../out "($places)(\"covered_but_tests_untouched\")" "[(\"calc.py\", 2)]"
'

test_expect_success 'a report tells it by line, and gives patch coverage' '
	record_of calc.py 1,1 2,1 5,1 6,1 9,1 10,0 >../report && git tia coverage add ../report &&
	review main..topic &&
	json_is ../out "($places)(\"untested_changes\"), it[\"patch_coverage\"][\"lines\"][\"percent\"]" \
		"[(\"calc.py\", 10)], 66.6" &&
	git tia mcp --format json main..topic | diff ../out - &&
	git tia report >../text && grep "calc.py:10  test_calc.py" ../text
'

test_expect_success MCP_SDK 'the official client lists and calls the tools' '
	mkdir sub && (
		cd sub && node "$TIA_SOURCE_DIR/t/t0607/client.mjs" \
			test_impact "{\"range\": \"main..topic\"}" \
			test_impact "{\"files\": [\"test_other.py\"]}" \
			patch_coverage "{\"fail_under\": 70}" \
			untested_hotspots "{\"days\": 7}" \
			test_impact "{\"range\": \"--output=x\"}" \
			test_impact "{\"files\": \"calc.py\"}"
	) >../client &&
	json_is ../client "[tool[\"name\"] for tool in it[\"tools\"]]" \
		"[\"test_impact\", \"patch_coverage\", \"untested_hotspots\"]" &&
	json_is ../client "it[\"calls\"][0][\"structuredContent\"], json.loads(it[\"calls\"][0][\"content\"][0][\"text\"])" \
		"(json.load(open(\"../out\")),) * 2" &&
	json_is ../client "it[\"calls\"][1][\"structuredContent\"][\"tests_to_run\"][0][\"tests\"]" \
		"[\"test_other.py::test_other\"]" &&
	json_is ../client "it[\"calls\"][2][\"structuredContent\"][\"passed\"]" False &&
	json_is ../client "it[\"calls\"][3][\"structuredContent\"][\"days\"]" 7 &&
	json_is ../client "[call[\"isError\"] for call in it[\"calls\"]]" "[False] * 4 + [True] * 2" &&
	grep "unknown revision" ../client && grep "has to be an array of strings" ../client
'

test_expect_success 'a change whose test was touched too is not flagged' '
	echo "def test_zero(): assert calc.add(0, 0) == 0" >>test_calc.py && review &&
	json_is ../out "it[\"covered_but_tests_untouched\"], $tests_to_run" "[], [\"test_calc.py\"]"
'

test_expect_success 'the server answers bad requests, ignores notifications and goes on' '
	git tia mcp >../lines <<-\END &&
	not json
	{"jsonrpc": "2.0", "method": "notifications/initialized"}
	{"jsonrpc": "2.0", "id": 1, "method": "resources/list"}
	{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "other"}}
	[]
	{"jsonrpc": "2.0", "id": "last", "method": "ping"}
	END
	echo "[$(paste -sd, ../lines)]" >../out &&
	json_is ../out "[(line[\"id\"], line.get(\"error\", {}).get(\"code\")) for line in it]" \
		"[(None, -32700), (1, -32601), (2, -32602), (None, -32600), (\"last\", None)]"
'

meta() {
	printf '"_meta": {"io.modelcontextprotocol/protocolVersion": "%s"%s}' "$1" \
		"${2-, \"io.modelcontextprotocol/clientCapabilities\": {\}}"
}

test_expect_success 'revision 2026-07-28 needs no handshake, and an older client still gets one' '
	git tia mcp >../lines <<-END &&
	{"jsonrpc": "2.0", "id": 0, "method": "server/discover", "params": {$(meta 2026-07-28)}}
	{"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {$(meta 2026-07-28)}}
	{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "test_impact", $(meta 2026-07-28)}}
	{"jsonrpc": "2.0", "id": 3, "method": "tools/list", "params": {$(meta 2099-01-01)}}
	{"jsonrpc": "2.0", "id": 4, "method": "tools/list", "params": {$(meta 2026-07-28 "")}}
	{"jsonrpc": "2.0", "id": 5, "method": "server/discover"}
	{"jsonrpc": "2.0", "id": 6, "method": "ping", "params": {$(meta 2026-07-28)}}
	{"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": {"protocolVersion": "2026-07-28"}}
	END
	echo "[$(paste -sd, ../lines)]" >../out &&
	json_is ../out "it[0][\"result\"][\"supportedVersions\"][:2], it[0][\"result\"][\"capabilities\"]" \
		"[\"2026-07-28\", \"2025-11-25\"], {\"tools\": {}}" &&
	json_is ../out "[(r[\"resultType\"], r.get(\"cacheScope\"), r.get(\"ttlMs\", 0) > 0,
		r[\"_meta\"][\"io.modelcontextprotocol/serverInfo\"][\"name\"]) for r in (line[\"result\"] for line in it[:3])]" \
		"[(\"complete\", \"public\", True, \"git-tia\")] * 2 + [(\"complete\", None, False, \"git-tia\")]" &&
	json_is ../out "len(it[1][\"result\"][\"tools\"]), it[2][\"result\"][\"structuredContent\"][\"basis\"]" "3, \"measured\"" &&
	json_is ../out "[line[\"error\"][\"code\"] for line in it[3:7]]" "[-32022, -32602, -32602, -32601]" &&
	json_is ../out "it[3][\"error\"][\"data\"]" \
		"{\"requested\": \"2099-01-01\", \"supported\": it[0][\"result\"][\"supportedVersions\"]}" &&
	json_is ../out "it[7][\"result\"][\"protocolVersion\"]" "\"2025-11-25\""
'

test_done
