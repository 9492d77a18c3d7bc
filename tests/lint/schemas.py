#!/usr/bin/env python3
"""Check that the JSON Schemas accept the built-in packs and the manual's examples, and refuse mistakes."""

import json
import re
import tomllib
import unittest
from pathlib import Path

from jsonschema import Draft7Validator

CHECKOUT = Path(__file__).resolve().parents[2]
RULE = "[[rule]]\nid = 'a'\n"
GATE = "[[gate]]\nid = 'a'\nchanged = '*.rs'\n"


def errors(schema_name: str, toml: str) -> list[str]:
    schema = json.loads((CHECKOUT / f"hooks/schema/{schema_name}.json").read_text(encoding="utf-8"))
    Draft7Validator.check_schema(schema)
    return [error.message for error in Draft7Validator(schema).iter_errors(tomllib.loads(toml))]


def examples(*pages: str) -> list[str]:
    text = "".join((CHECKOUT / page).read_text(encoding="utf-8") for page in pages)
    return re.findall(r"```toml\n(.*?)```", text, re.DOTALL)


class Schemas(unittest.TestCase):
    def check(self, schema_name: str, sound: list[str], mistaken: list[str]) -> None:
        for toml in sound:
            self.assertEqual(errors(schema_name, toml), [], toml)
        for toml in mistaken:
            self.assertTrue(errors(schema_name, toml), toml)

    def test_config(self) -> None:
        manual = examples("docs/configuration.md", "docs/stop.md", "docs/loop.md")
        self.assertTrue(manual)
        sound = ["", "version = 1", "rules.git.clean = 'ask'", "packs.db = true", "judge = false", "judge = ' No'"]
        mistaken = ["version = 2", "graphs = []", "rules.git.clean = 'never'", "judge = 'of'", "predictor.timeout = 0"]
        self.check("config", manual + sound, mistaken)

    def test_rules(self) -> None:
        packs = [path.read_text(encoding="utf-8") for path in (CHECKOUT / "engine/rules/packs").glob("*.toml")]
        self.assertTrue(packs)
        sound = ["", f"{RULE}env.CI = '1'\nmatch = []", f"{GATE}run = 'make'\nunless_changed = []"]
        mistaken = [
            "version = 2",
            "[[rule]]\nprogram = 'rm'",
            f"{RULE}programs = 'rm'",
            f"{RULE}effect = ['shred']",
            f"{RULE}[[rule.when]]\nlevel = 'ask'",
            GATE,
            f"{GATE}run = 'make'\ninstead = 'b'",
        ]
        self.check(
            "rules",
            packs + examples("README.md", "docs/rules.md", "docs/gates.md", "docs/cookbook.md") + sound,
            mistaken,
        )


if __name__ == "__main__":
    unittest.main()
