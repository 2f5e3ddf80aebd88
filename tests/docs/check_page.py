"""Runs the code, scenarios and commands of one page in a scratch folder, and checks its links."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from markdown import DIRECTIVES, LANGUAGES, Block, PageError, matches, read_blocks
from snippets import group_snippets, name_of

ROOT = Path(__file__).resolve().parents[2]
PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


class Session:
    """A reader who follows one page from top to bottom."""

    def __init__(self, folder: Path, command: Path, snippets: Path, features: set[str]) -> None:
        self.folder = folder
        self.snippets = snippets
        self.features = features
        self.environment = os.environ | {
            "PATH": f"{command.parent}{os.pathsep}{os.environ['PATH']}",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
        }
        self.scenario = ""
        self.printed = ""
        for name in ("scenarios", "examples", "include"):
            (folder / name).symlink_to(ROOT / name)

    def shell(self, script: str, status: int = 0) -> str:
        # The README's scripts build and then do this; here the build is done and the tests are running.
        script = re.sub(r"^scripts/test\b", "true", re.sub(r"\bscripts/run\b", "stepwell", script), flags=re.M)
        result = subprocess.run(
            ["bash", "-ec", script], cwd=self.folder, env=self.environment, check=False, encoding="utf-8",
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )
        if result.returncode != status:
            raise PageError(f"`{script.strip()}` exited with {result.returncode}, not {status}:\n{result.stdout}")
        return result.stdout

    def follow(self, block: Block, snippet_name: str | None) -> None:
        if block.language not in LANGUAGES or block.directives.keys() - DIRECTIVES:
            raise PageError("unknown language or comment; see tests/docs/markdown.py")
        if "needs" in block.directives and block.directives["needs"] not in self.features:
            return
        text = block.text
        if block.language == "toml" and block.runs:
            self.scenario = text = (self.scenario if "continues" in block.directives else "") + text
        if "file" in block.directives:
            (self.folder / block.directives["file"]).write_text(text, encoding="utf-8")
        if "from" in block.directives:
            source = ROOT / block.directives["from"]
            if not source.is_file() or not matches(f"...\n{text}...\n", source.read_text(encoding="utf-8")):
                raise PageError(f"this is not an excerpt of {source}")
        if block.runs:
            self.run(block, snippet_name)

    def run(self, block: Block, snippet_name: str | None) -> None:
        status = int(block.directives.get("status", 0))
        if snippet_name:
            self.printed = self.shell(shlex.join([str(self.snippets), snippet_name]))
        elif block.language == "output":
            self.take_printed(block.text)
        elif block.language == "toml":
            (self.folder / ".block.toml").write_text(self.scenario, encoding="utf-8")
            self.shell("stepwell check .block.toml", status)
        elif block.language == "sh":
            self.shell(block.text, status)
        elif block.language == "console":
            self.converse(block.text, status)

    def take_printed(self, shown: str) -> None:
        """A snippet in several blocks runs once; each output block claims the next lines."""
        lines = self.printed.splitlines(keepends=True)
        for count in range(len(lines), 0, -1):
            if matches(shown, "".join(lines[:count])):
                self.printed = "".join(lines[count:])
                return
        raise PageError(f"the code prints:\n{self.printed}")

    def converse(self, text: str, last_status: int) -> None:
        exchanges = PROMPT.findall(text)
        if not exchanges:
            raise PageError("a console block needs a line that starts with `$ `")
        for number, (command, shown) in enumerate(exchanges, start=1):
            actual = self.shell(command, last_status if number == len(exchanges) else 0)
            if shown.strip() and not matches(shown, actual):
                raise PageError(f"`{command}` prints:\n{actual}")


def broken_links(page: Path) -> list[str]:
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", prose)
    return [f"{page}: {target} does not exist" for target in targets if not (page.parent / target).exists()]


def check(page: Path, command: Path, snippets: Path, features: set[str]) -> list[str]:
    """Returns what is wrong with the page."""
    blocks = read_blocks(page)
    snippet_names = {snippet[0].line: name_of(snippet) for snippet in group_snippets(blocks)}
    faults = broken_links(page)
    with tempfile.TemporaryDirectory() as folder:
        session = Session(Path(folder), command, snippets, features)
        for block in blocks:
            try:
                session.follow(block, snippet_names.get(block.line))
            except PageError as error:
                faults.append(f"{block.place}: {error}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--command", type=Path, default=ROOT / "build/dev/bin/stepwell")
    parser.add_argument("--snippets", type=Path, default=ROOT / "build/dev/tests/docs/docs_snippets")
    parser.add_argument("--has", action="append", default=[], choices=["qt", "mpi"])
    arguments = parser.parse_args()
    faults = check(arguments.page, arguments.command.resolve(), arguments.snippets.resolve(), set(arguments.has))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
