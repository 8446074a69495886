#!/usr/bin/env bash
# Runs a command beside a throwaway single-node Slurm, and stops the daemons when it ends:
#
#     sudo scripts/slurm-local.sh .venv/bin/pytest -m slurm
#
# Needs root, and Debian's slurm-wlm, munge and iproute2. Everything runs in namespaces of its own:
# loopback is the only network there, and no process outlives the command.
set -euo pipefail
[ $# -gt 0 ] || { echo "usage: $0 COMMAND..." >&2; exit 2; }

if [ -z "${ECE_BENCH_SLURM_STATE:-}" ]; then
    ECE_BENCH_SLURM_STATE=$(mktemp -d)
    export ECE_BENCH_SLURM_STATE
    trap 'rm -rf "$ECE_BENCH_SLURM_STATE"' EXIT
    unshare --net --uts --pid --mount-proc --kill-child "$0" "$@"
    exit
fi

state=$ECE_BENCH_SLURM_STATE
chmod 755 "$state"
hostname localhost
ip link set lo up
# getaddrinfo's AI_ADDRCONFIG, which Slurm uses, disregards 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF=$state/slurm.conf
# Slurm must load some cgroup plugin, though nothing below uses it; v1 needs no systemd.
echo "CgroupPlugin=cgroup/v1" >"$state/cgroup.conf"
mkdir "$state/node"
cat >"$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
KillWait=5
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc --all) RealMemory=16000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

not_started() {
    echo "Slurm did not start:" >&2
    tail "$state"/*.log >&2
    exit 1
}

mungekey --create --keyfile "$state/munge.key"
munged --socket "$state/munge.socket" --key-file "$state/munge.key" \
    --pid-file "$state/munged.pid" --log-file "$state/munged.log" --seed-file "$state/munged.seed"
slurmctld || not_started
slurmd -N localhost || not_started

for _ in $(seq 60); do
    if [ "$(sinfo --noheader --format=%T)" = idle ]; then
        "$@"
        exit
    fi
    sleep 1
done
not_started
