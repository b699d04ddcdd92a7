#!/bin/sh
# Stands in for ssh: on-host.sh 192.0.2.N COMMAND... runs the command on the test's host N. Each has
# a network, a name and shared memory of its own.
host=host${1##*.}
shift
exec ip netns exec "$host" unshare --uts \
    sh -c "hostname $host && mount -t tmpfs tmpfs /dev/shm && $*"
