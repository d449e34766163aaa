# Sourced by scripts/run and scripts/test: installs what is missing, and returns at once otherwise.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv="$root/.venv"

# What Qt, VTK and Open3D load on Debian and Ubuntu, and a font for the labels.
libraries=(libgl1 libegl1 libgl1-mesa-dri libgomp1 libusb-1.0-0 libglib2.0-0 libfontconfig1 libdbus-1-3
    libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 fonts-dejavu-core)

find_python() {
    local name
    for name in python3 python3.11 python3.12 python3.13; do
        if "$name" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    return 1
}

install_system_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=()
    find_python >/dev/null || missing+=(python3 python3-venv ca-certificates)
    for package in "$@"; do
        # Newer releases append t64 to some names.
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" "${package}t64" 2>/dev/null) == *ii* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if [[ $(id -u) != 0 ]]; then
        echo "System libraries are missing. Run this once, then try again:"
        echo "    sudo sh -c 'apt-get update && apt-get install -y ${missing[*]}'"
        exit 1
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_python_packages() {
    local python
    python=$(find_python) || { echo "breastplan needs Python 3.11 or newer. Install it, then try again."; exit 1; }
    echo "Installing breastplan into .venv; this takes a few minutes, once."
    [[ -x $venv/bin/python ]] || "$python" -m venv "$venv"
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 || "$venv/bin/python" -m ensurepip >/dev/null
    "$venv/bin/python" -m pip install --quiet --no-deps --requirement "$1" --editable "$root"
    echo "Compiling the solver."
    (cd "$root" && "$venv/bin/python" -m compileall -q assets cli clinical formats meshing planner regress simulate viewer)
    # One example builds and caches the kernels.
    "$venv/bin/breastplan" demo --out "$venv/demo" >/dev/null
}

# set_up LOCK [SYSTEM PACKAGE...]
set_up() {
    local lock="$root/requirements/$1.txt" stamp="$venv/$1.installed" state
    shift
    state=$(cat "$lock" "$root/pyproject.toml" "${BASH_SOURCE[0]}" <(echo "$root") | cksum)
    [[ -f $stamp && $(<"$stamp") == "$state" ]] && return
    install_system_packages "${libraries[@]}" "$@"
    install_python_packages "$lock"
    echo "$state" >"$stamp"
} >&2
