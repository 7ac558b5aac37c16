#!/bin/bash
# Usage: model.sh DATA WORK [START]
# Rebuilds the bundled default and geometry models from DATA/rigs and DATA/real/portraits/train. WORK keeps the renders
# and the tracked faces, so a stopped run resumes. START is a model whose appearance network is trained further.
set -euo pipefail
data=$1 work=$2 start=${3:-}
root=$(dirname "$0")/..
facs_au=$root/.venv/bin/facs-au models=$root/src/facs_au/models
credit="rendered from the Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0)"
credit+=" with ICT-FaceKit (USC Institute for Creative Technologies, MIT) and MakeHuman (CC0)"

synth=("$facs_au" synth --rigs "$data/rigs" --portraits "$data/real/portraits/train" --seed 3 --credit "$credit")
"${synth[@]}" -o "$work/renders" --people 10000 --frames 32
"${synth[@]}" -o "$work/photographs" --people 744 --frames 12 --photographs
train=("$facs_au" train --cache "$work/cache" --seed 0)
"${train[@]}" "$work/renders" "$work/photographs" ${start:+--start "$start"} -o "$models/default.npz"
"${train[@]}" "$work/renders" --geometry -o "$models/geometry.npz"
