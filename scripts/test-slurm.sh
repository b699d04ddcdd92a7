#!/usr/bin/env bash
# Starts a two-node Slurm on a private loopback, runs the job scripts through a real warning signal
# and requeue, and stops it again. It needs root, and installs Slurm's and MUNGE's packages.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# The nodes claim more processors than there are, so that all jobs wait for their warnings together.
write_configuration() {
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$STATE/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$STATE/controller
SlurmdSpoolDir=$STATE/%n
TmpFS=$STATE/%n
SlurmctldPidFile=$STATE/slurmctld.pid
SlurmdPidFile=$STATE/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=node1 NodeAddr=127.0.0.1 Port=6821 CPUs=128
NodeName=node2 NodeAddr=127.0.0.1 Port=6822 CPUs=128
PartitionName=main Nodes=ALL Default=YES
END
}

# wait_for SECONDS COMMAND...
wait_for() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || die "gave up waiting for: ${*:2}"
        sleep 0.2
    done
}

nodes_are_idle() {
    [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]
}

run_on_slurm() {
    hostname localhost
    ip link set lo up
    # Names resolve only on a host with some address other than 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    echo '127.0.0.1 localhost node1 node2' >"$STATE/hosts"
    mount --bind "$STATE/hosts" /etc/hosts
    export SLURM_CONF=$STATE/slurm.conf TMPDIR=$STATE
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
    export OMPI_MCA_mpi_yield_when_idle=1
    mkdir "$STATE/controller" "$STATE"/node{1,2}
    write_configuration

    mungekey --create --keyfile="$STATE/munge.key"
    munged --foreground --key-file="$STATE/munge.key" --socket="$STATE/munge.socket" \
        --pid-file="$STATE/munged.pid" --seed-file="$STATE/munged.seed" 2>"$STATE/munged.log" &
    wait_for 30 test -S "$STATE/munge.socket"
    slurmctld -D -c >"$STATE/slurmctld.log" 2>&1 &
    # With a host name each, MPI takes the nodes for two machines.
    local node
    for node in node1 node2; do
        unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" \
            >"$STATE/slurmd-$node.log" 2>&1 &
    done
    wait_for 60 nodes_are_idle

    run_pytest tests/system/test_slurm.py
    scontrol shutdown
}

require_root
install_build_packages
install_test_packages
install_packages slurmctld slurmd slurm-client munge iproute2 hostname mount
build "$CMG_BUILD" all

STATE=$(mktemp -d)
export STATE
trap 'rm -rf "$STATE"' EXIT
# MUNGE insists on a socket that everyone can reach.
chmod 755 "$STATE"
if ! isolated run_on_slurm; then
    tail -n 30 "$STATE"/slurm*.log
    exit 1
fi
