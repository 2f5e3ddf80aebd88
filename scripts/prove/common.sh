# shellcheck shell=bash
# Shared by the proofs. Each costs a whole build or a download of a whole system, so .ci/run has only the cheapest, no-qt.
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

# With RK4 at 0.1 s the spring ends its fifth second at 77.191830422 px.
check_spring() {
    "$@" run spring --method rk4 --duration 5 -o - | tail -n 1 | grep -F ',77.19183042'
}
