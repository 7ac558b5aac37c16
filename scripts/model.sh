#!/bin/bash
# Usage: model.sh DATA WORK
# Rebuilds the bundled default and geometry models from DATA/rigs and DATA/real/portraits/train. WORK keeps the renders
# and the tracked faces, so a stopped run resumes.
set -euo pipefail
data=$1 work=$2
root=$(dirname "$0")/..
facs_au=$root/.venv/bin/facs-au models=$root/src/facs_au/models
sources=(--rigs "$data/rigs" --portraits "$data/real/portraits/train")
credit="rendered from the Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0)"
credit+=" with ICT-FaceKit (USC Institute for Creative Technologies, MIT) and MakeHuman (CC0)"

"$facs_au" synth "${sources[@]}" -o "$work/renders" --people 5810 --frames 32 --seed 1 --credit "$credit"
"$facs_au" train "$work/renders" --cache "$work/cache" --seed 0 -o "$models/default.npz"
"$facs_au" train "$work/renders" --cache "$work/cache" --seed 0 --geometry -o "$models/geometry.npz"
