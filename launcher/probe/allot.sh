#!/bin/sh
# allot.sh "VARIABLE..." COMMAND...: runs a test on the devices that HIT_ALLOTTED_DEVICES counts off
# within the first of these masks that is set. It comes after a launcher that sets a mask of its own.
set -ef
variables=$1
shift
[ -n "${HIT_ALLOTTED_DEVICES:-}" ] || exec "$@"
for variable in $variables; do
  visible=$(printenv "$variable") || continue
  mask=
  for index in $(echo "$HIT_ALLOTTED_DEVICES" | tr , ' '); do
    mask=${mask:+$mask,}$(echo "$visible," | cut -d, -f$((index + 1)))
  done
  export "$variable=$mask"
  exec "$@"
done
export "${variables%% *}=$HIT_ALLOTTED_DEVICES"
exec "$@"
