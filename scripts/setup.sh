# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and activates the virtual environment.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

install_system_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here, so install the Debian packages' equivalents yourself: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing, and there is no sudo. As root, run:" >&2
            echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
            exit 3
        fi
        as_root=(sudo)
    fi
    echo "Installing with apt, as root: ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -y -o Dpkg::Use-Pty=0 install --no-install-recommends "${missing[@]}"
}

find_python() {
    local python usable='import ensurepip, os, sys, sysconfig
sys.exit(sys.version_info < (3, 11) or not os.path.exists(sysconfig.get_config_h_filename()))'
    # A distribution's Python is built with profile feedback, and runs the tests faster than most.
    for python in /usr/bin/python3 python3; do
        if "$python" -c "$usable" 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    echo "saltpan needs Python 3.11 or later, with its venv module and its headers." >&2
    return 3
}

create_environment() {
    local python
    if [[ $(cat .venv/home 2>/dev/null) != "$PWD" ]] || ! .venv/bin/python -c '' 2>/dev/null; then
        python=$(find_python)
        echo "Creating a virtual environment in .venv"
        "$python" -m venv --clear .venv
        echo "$PWD" >.venv/home
    fi
}

# Installs the checkout with these extras, unless it is there and built from these very sources.
install_package() {
    local extras=$1 stamp
    stamp=$(cat pyproject.toml setup.py csrc/{lib,lib/*,firmware}/*.* pkg/saltpan/{model,build,catalog,catalog/*}/*.py | cksum)
    if [[ $(cat ".venv/stamp$extras" 2>/dev/null) != "$stamp" ]] ||
        ! .venv/bin/python -c 'import saltpan._host' 2>/dev/null; then
        echo "Installing saltpan$extras into .venv"
        .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
            --editable ".$extras"
        echo "$stamp" >".venv/stamp$extras"
    fi
    export PATH="$PWD/.venv/bin:$PATH"
    # The tests start Python a thousand times, and without bytecode each start is four times as slow.
    unset PYTHONDONTWRITEBYTECODE
    export PYTHONPYCACHEPREFIX="$PWD/.venv/bytecode"
}

USUAL_PACKAGES=(ca-certificates gcc g++ libc6-dev python3 python3-dev python3-venv gcc-avr avr-libc
    libsimavr-dev libelf-dev gcc-arm-none-eabi qemu-user clang lld mspdebug libsodium-dev valgrind
    iverilog)

# set_up EXTRAS [MORE SYSTEM PACKAGES...]
set_up() {
    install_system_packages "${USUAL_PACKAGES[@]}" "${@:2}"
    create_environment
    install_package "$1"
}

# set_up_for_tests [MORE SYSTEM PACKAGES...]. The tests also build exports as their users would.
set_up_for_tests() {
    set_up "[dev]" git cmake make libnewlib-dev gcc-riscv64-unknown-elf openssh-client openssl "$@"
}

set_up_for_slow_tests() {
    set_up_for_tests arduino-builder arduino-core-avr binutils-source xz-utils zlib1g-dev
    # ziglang takes 430 MB, so only the slow tier has it.
    install_package "[dev,toolchain]"
    local assembler=.venv/bin/msp430-elf-as
    if [[ ! -x $assembler && -d /usr/src/binutils ]]; then
        echo "Building GNU as for the MSP430"
        scripts/msp430_assembler "$assembler"
    fi
}

# Gives every later step one build cache, which is deleted on exit, unless the caller has chosen one.
use_a_fresh_cache() {
    if [[ -z ${SALTPAN_CACHE-} ]]; then
        SALTPAN_CACHE=$(mktemp -d)
        trap 'rm -rf "$SALTPAN_CACHE"' EXIT
    fi
    # Large enough that nothing is pruned which a later step would build again.
    export SALTPAN_CACHE SALTPAN_CACHE_MB=${SALTPAN_CACHE_MB:-100000}
}
