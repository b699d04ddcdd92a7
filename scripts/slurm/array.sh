#!/usr/bin/env bash
# Submits a job array that labels a dataset in N parts, and a job that merges them when all have
# succeeded. With --in-place, a third job then writes the labels back. Each job is job.sbatch, so it
# requeues itself and reads the same variables. The last job's id goes to standard output.
set -eo pipefail

usage() {
    echo "usage: array.sh N [SBATCH_OPTION... --] INPUT... [OPTION]..." >&2
    echo "   as: array.sh 100 --time=60 --cpus-per-task=8 -- shards/ --contacts" >&2
    exit 2
}

[[ ${1:-} =~ ^[1-9][0-9]*$ ]] || usage
parts=$1
shift

sbatch_options=()
if [[ ${1:-} == -* ]]; then
    while [[ ${1:---} != -- ]]; do
        sbatch_options+=("$1")
        shift
    done
    shift || usage
fi

inputs=()
while [[ ${1:--} != -* ]]; do
    inputs+=("$1")
    shift
done
((${#inputs[@]})) || usage

output=
in_place=false
label_options=()
merge_options=()
while (($#)); do
    case $1 in
    -o | --output)
        (($# > 1)) || usage
        output=$2
        shift
        ;;
    --output=*) output=${1#*=} ;;
    --in-place) in_place=true ;;
    --part | --part=*)
        echo "array.sh: leave out --part; each task of the array is given its own" >&2
        exit 2
        ;;
    --force | --quiet) merge_options+=("$1") ;&
    *) label_options+=("$1") ;;
    esac
    shift
done

# The name that cmg-batch itself would choose.
default_output() {
    if ((${#inputs[@]} > 1)) || [[ $1 == @* ]]; then
        echo labels.cmg.h5
    elif [[ -d $1 ]]; then
        echo "$(realpath --no-symlinks "$1").cmg.h5"
    elif [[ ${1,,} == *.h5 || ${1,,} == *.hdf5 || ${1,,} == *.npz ]]; then
        echo "${1%.*}.cmg.h5"
    else
        echo "$1.cmg.h5"
    fi
}
output=${output:-$(default_output "${inputs[0]}")}

part_name() {
    echo "${output%.cmg.h5}.part-$1-of-$parts.cmg.h5"
}

# submit SBATCH_OPTION ARGUMENT... prints the job's id. A job whose forerunner fails is cancelled.
submit() {
    sbatch --parsable --kill-on-invalid-dep=yes "${sbatch_options[@]}" "$1" \
        "$(dirname "$(realpath "$0")")/job.sbatch" "${@:2}" | cut -d ';' -f 1
}

job=$(submit "--array=0-$((parts - 1))" label "${inputs[@]}" "${label_options[@]}" \
    --part "{task}/$parts" -o "$(part_name '{task}')")
echo "job $job labels $parts parts" >&2

part_names=()
for ((part = 0; part < parts; part++)); do
    part_names+=("$(part_name $part)")
done
job=$(submit "--dependency=afterok:$job" merge "${part_names[@]}" -o "$output" "${merge_options[@]}")
echo "job $job then merges them into $output" >&2

if $in_place; then
    job=$(submit "--dependency=afterok:$job" label "${inputs[@]}" "${label_options[@]}" \
        -o "$output" --in-place)
    echo "job $job then writes the labels into the inputs" >&2
fi
echo "$job"
