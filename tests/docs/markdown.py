"""Reads the fenced blocks of a page. A block's language says how it is checked:

    cpp        compiled and run: a program with `int main()`, or plain statements
    output     what the cpp block before it prints
    toml       a whole scenario, which `stepwell check` must accept
    console    `$ command` lines, run in the page's scratch folder, each followed by its output
    sh         commands, whose output is ignored
    text, json, csv, cmake, mermaid    not checked unless `from` is given

In shown output and in excerpts, `...` stands for any text within a line or for any whole lines.
Comments on the lines just before a block change its check:

    <!-- file: NAME -->        also saved under that name, for later commands
    <!-- from: PATH -->        an excerpt of that file of the project: compared, not run
    <!-- continues -->         appended to the previous block of the same language
    <!-- status: N -->         the exit status of the last command, or of `stepwell check`
    <!-- needs: qt -->         skipped in a build without Qt; likewise mpi
    <!-- not run: REASON -->
"""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

LANGUAGES = {"cpp", "output", "toml", "console", "sh", "text", "json", "csv", "cmake", "mermaid"}
DIRECTIVES = {"file", "from", "continues", "status", "needs", "not run"}
FENCE = re.compile(
    r"^(?P<comments>(?: *<!--.*-->\n\n?)*) *```(?P<language>.*)\n(?P<text>(?:.*\n)*?) *```$", re.MULTILINE
)


class PageError(Exception):
    """A page shows something that is not so."""


@dataclass
class Block:
    page: Path
    line: int  # of the first line of text
    language: str
    text: str
    directives: dict[str, str]

    @property
    def place(self) -> str:
        return f"{self.page}:{self.line}"

    @property
    def runs(self) -> bool:
        return not {"from", "not run"} & self.directives.keys()


def read_blocks(page: Path) -> list[Block]:
    source = page.read_text(encoding="utf-8")
    blocks = []
    for match in FENCE.finditer(source):
        directives = dict(re.findall(r"<!-- *([^:\n]*?) *(?:: *(.*?) *)?-->", match["comments"]))
        line = source.count("\n", 0, match.start("text")) + 1
        blocks.append(Block(page, line, match["language"].strip(), textwrap.dedent(match["text"]), directives))
    return blocks


def matches(shown: str, actual: str) -> bool:
    """Whether `actual` is the shown text, but for `...`, blank lines and the amount of white space."""

    def lines(text: str) -> list[str]:
        return [" ".join(line.split()) for line in text.splitlines() if line.strip()]

    def pattern(line: str) -> str:
        if line in ("...", "// ...", "# ..."):
            return r"(?:.*\n)*?"
        return ".*".join(re.escape(part) for part in line.split("...")) + "\n"

    text = "".join(line + "\n" for line in lines(actual))
    return re.fullmatch("".join(map(pattern, lines(shown))), text) is not None
