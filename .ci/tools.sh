# shellcheck shell=bash
# Installs what the steps need, from Debian, conda-forge, PyPI and npm. Each function skips what is present.

tools=$(realpath --canonicalize-missing "${ANSWERD_CI_TOOLS:-target/tools}")
mkdir -p "$tools/bin"
export PATH="$tools/bin:$PATH"

need_debian() {
    local package missing=() as_root=()
    for package; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # One unreachable source fails the update, though the packages may all come from the others.
    "${apt[@]}" update || true
    "${apt[@]}" install --yes "${missing[@]}"
}

need_guest_rust() {
    conda_forge guest rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
    export ANSWERD_GUEST_RUST=$tools/guest
}

need_servers() {
    need_debian postgresql openssl
    conda_forge seaweedfs seaweedfs=4.18
    ln -sf "$tools/seaweedfs/bin/weed" "$tools/bin"
}

need_cosign() {
    conda_forge cosign cosign=3.0.4
    ln -sf "$tools/cosign/bin/cosign" "$tools/bin"
}

# Only Debian's unstable release has a litewitness that works. It is unpacked, and nothing of that release is installed.
need_witness() {
    need_debian openssh-client debian-archive-keyring
    once witness unpack_from_unstable witness torchwood
    ln -sf "$tools"/witness/usr/bin/{litewitness,witnessctl} "$tools/bin"
}

unpack_from_unstable() {
    local folder=$tools/$1 package=$2 keys=/usr/share/keyrings/debian-archive-keyring.gpg
    mkdir -p "$folder"/{lists,cache,none}
    echo "deb [signed-by=$keys] http://deb.debian.org/debian unstable main" >"$folder/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$folder/sources.list" -o "Dir::Etc::SourceParts=$folder/none"
        -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    (cd "$folder" && "${apt[@]}" download "$package")
    dpkg-deb --extract "$folder"/*.deb "$folder"
}

# Fails where the database cannot be had. ANSWERD_ADVISORIES names a copy of it.
need_advisories() {
    [[ -z ${ANSWERD_ADVISORIES:-} ]] || return 0
    ANSWERD_ADVISORIES=$tools/advisories
    rm -rf "$ANSWERD_ADVISORIES"
    GIT_TERMINAL_PROMPT=0 timeout 60 git clone --quiet --depth 1 https://github.com/RustSec/advisory-db "$ANSWERD_ADVISORIES"
}

need_cargo_audit() {
    conda_forge audit cargo-audit=0.22.1
    ln -sf "$tools/audit/bin/cargo-audit" "$tools/bin"
}

need_npm_packages() {
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

need_go() {
    need_debian golang-go golang-golang-x-mod-dev
}

# For plugins, which need a newer Go than Debian's.
need_guest_go() {
    conda_forge go go-nocgo=1.26
    export PATH="$tools/go/bin:$PATH"
}

# The tarballs of Publicodes and of two models, and the same installed for Node.js.
need_models() {
    once models fetch_models publicodes@1.10.3 modele-social@11.1.0 @betagouv/publicodes-voiture@0.3.8
    export NPM_MODELS=$tools/models
}

fetch_models() {
    mkdir "$tools/models"
    npm pack --silent --pack-destination "$tools/models" "$@"
    npm install --silent --prefix "$tools/models" --ignore-scripts --no-audit --no-fund "$tools"/models/*.tgz
}

# Stock tools for TypeScript, and an MCP client of the revision 2025-03-26.
need_npm_clients() {
    once clients npm install --silent --prefix "$tools/clients" --ignore-scripts --no-audit --no-fund \
        typescript@5.9.3 @types/node@20.19.43 openapi-typescript@7.13.0 openapi-fetch@0.17.0 \
        @modelcontextprotocol/sdk@1.12.1
    export NPM_CLIENTS=$tools/clients/node_modules
}

# The suite needs a newer Node.js than the browser tests, which use the one on PATH.
need_mcp_conformance() {
    conda_forge node nodejs=24
    once conformance npm install --prefix "$tools/conformance" --ignore-scripts --no-audit --no-fund \
        @modelcontextprotocol/conformance@0.2.0-alpha.12
    export MCP_CONFORMANCE="${tools@Q}/node/bin/node ${tools@Q}/conformance/node_modules/.bin/conformance"
}

need_arxo_wheels() {
    once wheels python3 -m pip download --quiet --dest "$tools/wheels" --no-deps --python-version 3.12 \
        --only-binary=:all: arxo==0.2.0 arxo-canon-bgb-fristen==0.1.1 arxo-canon-ogpo-vts==0.1.0 \
        arxo-canon-unidroit-picc==0.1.0
    export ARXO_WHEELS=$tools/wheels
}

need_python() {
    need_arxo_wheels
    conda_forge python python=3.12 pip
    "$tools/python/bin/python" -m pip install --quiet --root-user-action ignore --no-warn-script-location \
        "$ARXO_WHEELS"/*.whl -r tests/interop/agents/requirements.txt -r .ci/requirements.txt
    ln -sf "$tools"/python/bin/{pytest,schemathesis,ruff,mypy} "$tools/bin"
}

conda_forge() {
    once "$1" micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge "${@:2}"
}

# once FOLDER COMMAND... fills a folder anew, unless the same command has already done so to the end.
once() {
    local folder=$tools/$1
    shift
    if [[ ! -f $folder.done || $(<"$folder.done") != "$*" ]]; then
        rm -rf "$folder" "$folder.done"
        "$@"
        echo "$*" >"$folder.done"
    fi
}
