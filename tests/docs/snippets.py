"""Turns the pages' C++ blocks into one program, which runs the snippet named by its argument.

Usage: snippets.py OUTPUT.cpp PAGE...
"""

import re
import sys
from pathlib import Path

from markdown import Block, read_blocks

INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)
# These cannot stand in a function: a struct with a template member, a template, a function.
DECLARATION = re.compile(
    r"^(?:template .*\n)?(?:struct|class) (?:.*\};.*$|(?:.*\n)+?\};)"
    r"|^(?:template .*\n)?(?!else\b)\w[\w:<>,&* ]* \w+\(.*\) \{(?:.*\}$|\n(?:.*\n)*?\}$)",
    re.MULTILINE,
)


def group_snippets(blocks: list[Block]) -> list[list[Block]]:
    """Each C++ block with those that continue it."""
    snippets: list[list[Block]] = []
    for block in blocks:
        if block.language == "cpp" and block.runs:
            if "continues" in block.directives:
                snippets[-1].append(block)
            else:
                snippets.append([block])
    return snippets


def name_of(snippet: list[Block]) -> str:
    return re.sub(r"\W", "_", f"{snippet[0].page.stem}_{snippet[0].line}")


def located(block: Block, text: str, lines_before: int = 0) -> str:
    """Makes the compiler's messages point at the page."""
    return f'#line {block.line + lines_before} "{block.page}"\n{text}\n'


def translate(snippet: list[Block]) -> str:
    """A namespace with the snippet's declarations and its main()."""
    texts = [(block, INCLUDE.sub("", block.text)) for block in snippet]
    if any("int main()" in text for _, text in texts):
        body = "".join(located(block, text) for block, text in texts)
        # Only the real main() may leave out its return.
        body = re.sub(r"(?s)(int main\(\).*)\}", r"\1return 0; }", body)
    else:
        declarations = statements = ""
        for block, text in texts:
            for match in DECLARATION.finditer(text):
                declarations += located(block, match[0], text.count("\n", 0, match.start()))
            statements += located(block, DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), text))
        body = f"{declarations}int main() {{\n{statements}return 0; }}\n"
    return f"namespace {name_of(snippet)} {{\n{body}}}\n"


def program(pages: list[Path]) -> str:
    snippets = [snippet for page in pages for snippet in group_snippets(read_blocks(page))]
    includes = [line for snippet in snippets for block in snippet for line in INCLUDE.findall(block.text)]
    includes += [f"#include <{name}>" for name in ("cassert", "cmath", "cstdio", "string_view", "vector")]
    calls = [f'if (name == "{name}") return {name}::main();\n' for name in map(name_of, snippets)]
    return (
        "".join(line + "\n" for line in dict.fromkeys(includes))
        + "".join(map(translate, snippets))
        + f"int main(int, char** argv) {{\nconst std::string_view name = argv[1];\n{''.join(calls)}return 2;\n}}\n"
    )


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(program([Path(name) for name in sys.argv[2:]]), encoding="utf-8")
