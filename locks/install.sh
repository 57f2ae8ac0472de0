#!/usr/bin/env bash
# Install the pinned environment. The Dockerfile and .ci/run both take these two steps:
#   bash locks/install.sh libraries PREFIX
#   bash locks/install.sh project PREFIX
set -euo pipefail
step=$1 prefix=$2 locks=$(dirname "$0")
pip=("$prefix/bin/python" -s -m pip install --no-cache-dir --no-build-isolation --root-user-action=ignore)

case $step in
libraries)
    # Python and torch's CPU build come from conda-forge, and the rest from pip. All is checked by hash.
    micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge --file "$locks/conda.txt"
    "${pip[@]}" --require-hashes --no-deps --requirement "$locks/pip.txt"
    ;;
project)
    # With nowhere to fetch from, a dependency that the locks lack is an error.
    PIP_CONFIG_FILE=/dev/null PIP_FIND_LINKS= "${pip[@]}" --no-index "$locks/..[all,slurm]"
    ;;
*)
    echo "The step is libraries or project, not $step." >&2
    exit 2
    ;;
esac
