# shellcheck shell=bash
# Installs the tools that the scripts here need. They source this from the root of the checkout.

tools=$PWD/target/ci
# shellcheck disable=SC2034
target=${CARGO_TARGET_DIR:-$PWD/target}
export PYTHONDONTWRITEBYTECODE=1 PATH=$tools/python/bin:$PATH:$tools/conda/bin

# need_programs PROGRAM:DEBIAN_PACKAGE...
need_programs() {
    local missing=() as_root=() pair
    for pair; do
        command -v "${pair%:*}" > /dev/null || missing+=("${pair#*:}")
    done
    ((${#missing[@]})) || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    # Two steps may run at once.
    mkdir -p "$tools"
    flock "$tools/apt.lock" "${as_root[@]}" apt-get update -qq
    flock "$tools/apt.lock" "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# need_python REQUIREMENT...
need_python() {
    [ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
    hash -r # Bash would otherwise go on using the python3 that made the environment.
    pip install -q --disable-pip-version-check "$@"
}

need_actionlint() {
    command -v actionlint > /dev/null || micromamba create -q -y -p "$tools/conda" -c conda-forge actionlint=1.7.12
}

need_pwsh() {
    export PWSH_BIN=$tools/pwsh/bin/pwsh
    [ -x "$PWSH_BIN" ] || micromamba create -q -y -p "$tools/pwsh" -c conda-forge powershell=7.6.6
}

# side_by_side COUNT NAME... runs each tests/clients/real_NAME.py, so name the slowest first. Each has its own network
# namespace, and prints its output in one piece.
side_by_side() {
    # shellcheck disable=SC2016
    printf 'tests/clients/real_%s.py\n' "${@:2}" |
        xargs -n 1 -P "$1" sh -c 'output=$(python3 "$0" 2>&1); status=$?; printf "%s\n" "$0" "$output"; exit $status'
}
