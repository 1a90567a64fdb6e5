#!/usr/bin/env bash
# Runs a Slurm cluster of one node, with all its files in the current folder, until standard input closes.
# It prints "ready" once it takes jobs. Clients need SLURM_CONF=<this folder>/slurm.conf.
set -euo pipefail
export SLURM_CONF=$PWD/slurm.conf PATH=$PATH:/usr/sbin
read -r control_port node_port < <(python3 -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(one.getsockname()[1] for one in sockets))')
host=$(hostname -s)

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$control_port
SlurmdPort=$node_port
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=100000
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES State=UP
END
mkdir state spool
(umask 077 && head -c 128 /dev/urandom >munge.key)

stop() {
    timeout 10 scancel --me || true
    timeout 40 bash -c 'while [ -n "$(squeue -h)" ]; do sleep 0.2; done' || true
    # shellcheck disable=SC2046
    kill $(jobs -p)
    wait
}
trap stop EXIT
munged --foreground --force --key-file=munge.key --socket="$PWD/munge.socket" --pid-file=munge.pid \
    --seed-file=munge.seed >munged.log 2>&1 </dev/null &
timeout 20 bash -c 'until [ -S munge.socket ]; do sleep 0.1; done'
slurmctld -D >slurmctld.log 2>&1 </dev/null &
slurmd -D -N node >slurmd.log 2>&1 </dev/null &
timeout 60 bash -c 'until [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; do sleep 0.2; done'
echo ready
cat >/dev/null
