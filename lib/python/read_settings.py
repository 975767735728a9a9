"""Turns settings files into JSON. Reads {path: text}, and writes {path: content or complaint}."""

from __future__ import annotations

import configparser
import json
import re
import sys

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # pytest requires it there

_STRING = r'("(?:\\.|[^"\\])*")'


def parse(path: str, text: str) -> object:
    if path.endswith(".toml"):
        return tomllib.loads(text)
    if path.endswith((".json", ".jsonc")):
        # ASV allows comments and trailing commas.
        for extra in r"//[^\n]*|/\*.*?\*/", r",(?=\s*[]}])":
            text = re.sub(f"{_STRING}|{extra}", r"\1", text, flags=re.DOTALL)
        return json.loads(text)
    ini = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    ini.read_string(text, path)
    return {name: dict(section) for name, section in ini.items()}


def main() -> None:
    results: dict[str, object] = {}
    for path, text in json.load(sys.stdin.buffer).items():
        try:
            content = parse(path, text.removeprefix("\ufeff"))
            results[path] = json.loads(json.dumps(content, default=str), parse_constant=str)
        except (ValueError, RecursionError, configparser.Error) as problem:
            results[path] = str(problem).partition("\n")[0]
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
