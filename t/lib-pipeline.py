"""Checks a pipeline on standard input. Prints its jobs' names, or the script of the one named."""

from __future__ import annotations

import json
import sys
from typing import Any

import yaml  # type: ignore[import-untyped,unused-ignore]

GLOBAL_KEYWORDS = {"default", "include", "stages", "variables", "workflow"}
JOB_KEYWORDS = {"extends", "script", "stage", "variables"}
LONGEST_NAME = 255


def scripts_of_gitlab(pipeline: dict[str, Any]) -> dict[str, str]:
    assert pipeline["workflow"] == {"rules": [{"when": "always"}]}
    assert ("include" in pipeline) != (".tia-job" in pipeline)
    scripts = {}
    for name, job in pipeline.items():
        if name in GLOBAL_KEYWORDS or name.startswith("."):
            continue
        assert len(name) <= LONGEST_NAME and set(job) <= JOB_KEYWORDS, name
        assert job["extends"] == ".tia-job"
        assert all("$" not in value.replace("$$", "") for value in job["variables"].values())
        scripts[name] = "\n".join(job["script"])
    return scripts


def main() -> None:
    text = sys.stdin.read()
    if text.startswith("{"):
        scripts = {job["name"]: job["command"] for job in json.loads(text)["include"]}
    else:
        scripts = scripts_of_gitlab(yaml.safe_load(text))
    print(scripts[sys.argv[1]] if sys.argv[1:] else "\n".join(scripts))


if __name__ == "__main__":
    main()
