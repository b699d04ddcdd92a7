#!/usr/bin/env bash
# One MPI and OpenMP job of cmg-batch. Before its time limit it commits its work and requeues
# itself, until the labels are complete.
#
#   sbatch --nodes=2 --ntasks-per-node=4 --cpus-per-task=8 --time=60 job.sbatch INPUT... [OPTION]...
#
# Options given to sbatch override those below. In a job array, {task} in an argument stands for the
# task's index. These variables are read from the environment:
#
#   CMG_BATCH         the program (default: the one that came with this script, or else on PATH)
#   CMG_LAUNCHER      such as "srun --mpi=pmix" (default: mpirun)
#   CMG_MAX_REQUEUES  when to give up (default: 100)
#
#SBATCH --job-name=cmg-batch
#SBATCH --requeue
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append
set -uo pipefail

readonly STOPPED=75 BAD_INPUT=2

say() {
    echo "job.sbatch: $*" >&2
}

if [[ -z ${SLURM_JOB_ID:-} || $# -eq 0 ]]; then
    say "usage: sbatch [SBATCH_OPTION]... job.sbatch INPUT... [OPTION]..."
    exit $BAD_INPUT
fi

job=$SLURM_JOB_ID
arguments=("$@")
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    # One task's own id is also the whole array's, so it must not be used to requeue that task.
    job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
    arguments=("${@//\{task\}/$SLURM_ARRAY_TASK_ID}")
fi

job_field() {
    squeue --noheader --jobs="$job" --format="$1"
}

# Slurm runs a copy of this script, so it has to be asked where the original is.
find_program() {
    local here candidate
    here=$(dirname "$(job_field %o)")
    for candidate in "$here/../../../bin/cmg-batch" "$here/../../build/cmg-batch"; do
        if [[ -x $candidate ]]; then
            realpath "$candidate"
            return
        fi
    done
    command -v cmg-batch
}

# The warning must reach the ranks, and this shell must outlive it to requeue the job.
warned=false
launched=
trap 'warned=true; [[ -z $launched ]] || kill -USR1 "$launched"' USR1

if ! program=$(command -v "${CMG_BATCH:-$(find_program)}"); then
    say "cmg-batch was not found; put it on PATH, or set CMG_BATCH to its path"
    exit 1
fi

# SLURM_NTASKS is set only when the job asked for a number of tasks. This is always set, as a list
# such as 4(x2),3.
count_tasks() {
    local entry tasks=0
    for entry in ${SLURM_TASKS_PER_NODE//,/ }; do
        [[ $entry =~ ^([0-9]+)(\(x([0-9]+)\))?$ ]] && ((tasks += BASH_REMATCH[1] * ${BASH_REMATCH[3]:-1}))
    done
    echo $tasks
}

read -r -a launcher <<<"${CMG_LAUNCHER:-mpirun -np ${SLURM_NTASKS:-$(count_tasks)} --bind-to none}"
if [[ -n ${SLURM_CPUS_PER_TASK:-} ]]; then
    # Some versions of srun do not inherit --cpus-per-task from the job.
    export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
fi
if ((EUID == 0)); then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi
# Open MPI 4 fails now and then if two launchers make or remove its one folder in TMPDIR at once, as
# the tasks of an array do. Only on a single node can a job's own folder be cleared away.
own_folder=
trap 'rm -rf "$own_folder"' EXIT
if ((${SLURM_JOB_NUM_NODES:-1} == 1)) && own_folder=$(mktemp -d); then
    export TMPDIR=$own_folder
fi

"${launcher[@]}" "$program" "${arguments[@]}" &
launched=$!
if $warned; then
    kill -USR1 "$launched"
fi
# A signal ends `wait` early; one more after the launcher has gone gives its true status.
while [[ -n $(jobs -r) ]]; do
    wait "$launched"
done
wait "$launched"
status=$?
launched=
# A requeue may end this shell, and what it has started, before its trap is done.
rm -rf "$own_folder"

# A warning that comes while the ranks are still starting kills them, with some other status.
if ((status == 0 || status == BAD_INPUT)) || { ((status != STOPPED)) && ! $warned; }; then
    exit $status
fi
# A cancelled job stops in the same way, and has to stay cancelled.
if [[ $(job_field %T) != RUNNING ]]; then
    exit $status
fi
if ((${SLURM_RESTART_COUNT:-0} >= ${CMG_MAX_REQUEUES:-100})); then
    say "unfinished after ${SLURM_RESTART_COUNT:-0} requeues; submit it again, with a longer --time"
    exit $STOPPED
fi
say "requeueing job $job, which will go on from here"
scontrol requeue "$job" || say "Slurm refused the requeue; submit the same command to go on"
exit $STOPPED
