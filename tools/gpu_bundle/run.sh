#!/usr/bin/env bash
# usage: run.sh [--backend cuda|opencl] [--file WORKLOADS] [--only TEST_PATTERN]
# Tests the kernels on this machine's GPU and times them beside PyTorch. Also writes saltern-report.txt.
set -uo pipefail
here=$(dirname "$0")
backend=cuda file=$here/workloads.txt only='*'
while (($#)); do
    case $1${2+ } in
    '--backend ') backend=$2 ;;
    '--file ') file=$2 ;;
    '--only ') only=$2 ;;
    *) sed -n 's/^# usage/usage/p' "$0" >&2 && exit 2 ;;
    esac
    shift 2
done

export SALTERN_REQUIRE=$backend PYTHONUNBUFFERED=1
others='*cuda*'
[[ $backend == cuda ]] && others='*opencl*'
failed=()

# usage: step NAME SECONDS COMMAND...   The limits add up to under 10 minutes.
step() {
    printf '\n== %s\n' "$1"
    timeout "${@:2}" || failed+=("$1")
}

main() {
    local tests=("$here/saltern_tests" --gtest_brief=1)
    step tests 140 "${tests[@]}" "--gtest_filter=$only$backend*-$others"

    if [[ $backend != cuda ]]; then
        echo "Skipped: compute-sanitizer is for CUDA."
    elif command -v compute-sanitizer >/dev/null; then
        # Some tests make the driver refuse a call on purpose.
        local sanitizer=(compute-sanitizer --error-exitcode 1 --report-api-errors no)
        step memcheck 120 "${sanitizer[@]}" --tool memcheck "${tests[@]}" "--gtest_filter=${only}cuda*-$others"
        step racecheck 40 "${sanitizer[@]}" --tool racecheck "${tests[@]}" "--gtest_filter=*SmallProblem*cuda*-$others"
    else
        echo "Skipped: compute-sanitizer is not on the PATH."
    fi

    step roofline 40 "$here/saltern" bench --backend "$backend" --file "$file" --seconds 0.02

    export PYTHONPATH=$here/python${PYTHONPATH:+:$PYTHONPATH}
    if [[ $backend != cuda ]]; then
        echo "Skipped: saltern.torch and the peers are for CUDA."
    elif python3 -c 'import torch, saltern' 2>/dev/null; then
        step habits 60 python3 "$here/python/test_cuda.py"
        step peers 120 python3 "$here/peers/gpu.py" "$file" "$here/workloads-training.txt" --eager
        step sampling 40 python3 "$here/peers/sampling_modules.py" --device cuda
    else
        echo "Skipped: python3 needs PyTorch, and must be the version that ./dev gpu-bundle was given."
    fi

    printf '\nFailed or out of time: %s\n' "${failed[*]:-nothing}"
    ((${#failed[@]} == 0))
}

main 2>&1 | tee saltern-report.txt
