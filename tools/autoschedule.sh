#!/usr/bin/env bash
# Saves the best working autoscheduled schedule of each class for each back end. `./dev autoschedule` runs this.
# usage: autoschedule.sh [PATTERN of operators]
set -euo pipefail
emulated=(--runner 'qemu-aarch64 -L /usr/aarch64-linux-gnu' --program build/arm/bin/saltern)

sed '/^#/d; /^$/d' schedules/auto/classes/*.txt | while read -r operator keys; do
    [[ $operator =~ ${1:-.} ]] || continue
    save() {
        printf '\n== %s for %s\n' "$operator" "$1"
        mkdir -p "schedules/auto/$1"
        build/bin/saltern autoschedule "$operator $keys" --limit 120 -o "schedules/auto/$1/$operator.schedule" "${@:2}"
    }
    save x86 --target host
    # With bounds checks, PoCL's own compiler aborts on Mullapudi2016's kernels for these.
    for_gpus=()
    [[ ! $operator =~ ^((de)?convolution(_backward_data)?|deformable_convolution)$ ]] || for_gpus=(--autoscheduler Li2018)
    save opencl --target opencl "${for_gpus[@]}"
    # Without a GPU, CUDA's can only be checked and timed through OpenCL.
    save cuda --target "$(nvidia-smi >/dev/null 2>&1 && echo cuda || echo cuda-on-opencl)" "${for_gpus[@]}"
    # Emulated time means nothing, so ARM takes the autoscheduler that won on x86.
    winner=$(sed -n 's|^// autoscheduler: ||p' "schedules/auto/x86/$operator.schedule")
    save arm --target arm --autoscheduler "$winner" "${emulated[@]}"
done
