#!/bin/bash
# Usage: model.sh DATA WORK [START]
# Rebuilds the bundled default model from DATA, which data/README.md describes. WORK keeps the renders, the tracked
# faces and the network's checkpoints, so a stopped run resumes. START is a model whose network is trained further.
set -euo pipefail
data=$1 work=$2 start=${3:-}
root=$(dirname "$0")/..
facs_au=$root/.venv/bin/facs-au models=$root/src/facs_au/models
# glibc would give each batch's memory back to the system, which can cost a third of the training's time.
export MALLOC_TRIM_THRESHOLD_=4000000000 MALLOC_MMAP_THRESHOLD_=2000000000
credit="rendered from the Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0)"
credit+=" and FairFace (Kärkkäinen and Joo 2021, CC BY 4.0),"
credit+=" with ICT-FaceKit (USC Institute for Creative Technologies, MIT) and MakeHuman (CC0)"

"$facs_au" synth --rigs "$data/rigs" --portraits "$data/real/portraits/train" --seed 4 --credit "$credit" \
    --textures "$data/real/wild/train" "$data/real/wild/train.csv" -o "$work/renders" --people 2200 --frames 22
"$facs_au" train "$work/renders" "$data/real" ${start:+--start "$start" --epochs 18} --cache "$work/cache" --seed 0 \
    -o "$models/default.npz"
