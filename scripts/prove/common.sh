# shellcheck shell=bash
# Shared by the proofs. Most cost a whole build or a download of a whole system, so .ci/run has only the cheapest.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# The proofs work outside the checkout. Name a folder in STEPWELL_PROOFS to keep its downloads.
if [[ -n ${STEPWELL_PROOFS-} ]]; then
    work=$STEPWELL_PROOFS
    mkdir -p "$work"
else
    work=$(mktemp -d)
    trap 'rm -rf --one-file-system "$work"' EXIT
fi

say() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# A clone of the last commit, as a stranger would get it.
clone_to() {
    rm -rf "$1"
    git clone --quiet --no-hardlinks "$root" "$1"
}

# prove_library SYSTEM EMULATOR [--quick]: the library's digests on cross/SYSTEM.cmake, then its tests unless quick.
prove_library() {
    local build=$work/library-$1
    if [[ ${3---quick} != --quick ]]; then
        echo "Usage: $0 [--quick]" >&2
        exit 2
    fi
    say "The library's digests on $1"
    cmake -S "$root/scripts/prove/cross" -B "$build" -G Ninja --log-level=WARNING \
        --toolchain "$root/scripts/prove/cross/$1.cmake" -DCMAKE_CROSSCOMPILING_EMULATOR="${2// /;}" \
        -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)"
    cmake --build "$build" --target library_digest
    python3 "$root/tests/digests/check.py" --runner "$2" --library "$build"/library_digest*
    [[ -z ${3-} ]] || return 0
    say "The library's tests on $1"
    cmake --build "$build"
    ctest --test-dir "$build" --verbose --no-tests=error
}

# With RK4 at 0.1 s the spring ends its fifth second at 77.191830422 px.
check_spring() {
    "$@" run spring --method rk4 --duration 5 -o - | tail -n 1 | grep -F ',77.19183042'
}
