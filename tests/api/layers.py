"""Holds src/ to the layers of docs/architecture.md."""

import pathlib
import re
import sys

SOURCE = pathlib.Path(__file__).resolve().parents[2] / "src"
LAYERS = ["platform", "model", "engine", "analysis", "api", "draw export", "report", "cli viewer", "web"]
HEIGHT = {folder: height for height, layer in enumerate(LAYERS) for folder in layer.split()}
FACES = ("cli/", "viewer/qt/", "web/")
SYSTEM = r"thread|future|csignal|\w*tbb/.*|sys/.*|(unistd|fcntl|poll|link|malloc|pthread|signal)\.h"

# What is looked for outside comments, what it is called, and where alone it may be.
RULES = [
    (rf"#include <({SYSTEM})>", "a system header", ("platform/",)),
    (r"#include <Q", "Qt", ("draw/qt/", "viewer/qt/")),
    (r"#include <nlohmann", "nlohmann_json", ("report/json/",)),
    (r'#include "(cli|\w+/qt)/', "a face's header", (*FACES, "draw/qt/", "draw/render.cpp")),
    (r"std::c(out|err|log)\b|\bf?printf\(|fmt::print|write_(output|error)\(", "printing", (*FACES, "platform/", "draw/qt/")),
    (r'^[^"]*"([^"]*"[^"]*")*([^"]*[ (`])?--[a-z]', "a flag", FACES),
]


def faults(path):
    name = path.relative_to(SOURCE).as_posix()
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        code = re.sub(r"(^|\s)//.*", "", line)
        included = re.match(r'#include "(\w+)/', code)
        if included and HEIGHT.get(included[1], 0) > HEIGHT[name.split("/")[0]]:
            yield f"src/{name}:{number}: it includes a higher layer"
        for pattern, what, homes in RULES:
            if re.search(pattern, code) and not name.startswith(homes):
                yield f"src/{name}:{number}: {what} belongs in {' or '.join(homes)}"


sys.exit("\n".join(fault for path in sorted(SOURCE.rglob("*.?pp")) for fault in faults(path)) or 0)
