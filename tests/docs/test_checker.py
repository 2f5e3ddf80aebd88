"""The checker must fail on a page that is wrong."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from check_page import check
from markdown import matches
from snippets import program


class Checker(unittest.TestCase):
    def faults(self, text, compile_it=False):
        with tempfile.TemporaryDirectory() as name:
            page, snippets, command = (Path(name) / file for file in ("page.md", "snippets", "stepwell"))
            page.write_text(text)
            command.write_text('#!/bin/sh\ngrep -q good "$2"\n')
            command.chmod(0o755)
            if compile_it:
                compiler = ["c++", "-std=c++20", "-x", "c++", "-", "-o", snippets]
                subprocess.run(compiler, input=program([page]), text=True, check=True)
            return check(page, command, snippets, set())

    def test_dots_match_anything_and_the_rest_only_itself(self):
        self.assertTrue(matches("a ... c\n...\nz", "a  b c\n1\n\n2\nz\n"))
        self.assertFalse(matches("1.5", "1.55"))
        self.assertFalse(matches("1.5", "125"))
        self.assertFalse(matches("a", "a\nb"))

    def test_a_true_page_passes(self):
        page = "<!-- file: a.txt -->\n```text\nhi\n```\n<!-- status: 3 -->\n```console\n$ cat a.txt\nhi\n$ exit 3\n```\n"
        self.assertEqual(self.faults(page + "```toml\ngood\n```\n<!-- continues -->\n```toml\nmore\n```\n"), [])

    def test_each_kind_of_untruth_fails(self):
        for page in (
            "```console\n$ echo 1\n2\n```\n",
            "```console\necho 1\n```\n",
            "```sh\nfalse\ntrue\n```\n",
            "```toml\nbad\n```\n",
            "<!-- from: LICENSE -->\n```text\nGPL\n```\n",
            "<!-- not ran: typo -->\n```sh\ntrue\n```\n",
            "```c++\nint x;\n```\n",
            "[page](missing.md)\n",
        ):
            with self.subTest(page):
                self.assertEqual(len(self.faults(page)), 1)

    def test_code_is_run_and_its_output_compared(self):
        page = (
            "```cpp\nstruct A {\n    static int f(auto x) { return x; }\n};\nint twice(int x) { return 2 * x; }\n```\n"
            '<!-- continues -->\n```cpp\nstd::printf("%d", twice(A::f(2)));\n```\n```output\n4\n```\n'
            '```cpp\nint main() {\n    std::puts("5");\n}\n```\n```output\n6\n```\n'
        )
        (fault,) = self.faults(page, compile_it=True)
        self.assertIn("prints:\n5", fault)
