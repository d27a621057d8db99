#!/bin/sh
# compile_or_stand_in.sh STATE COMPILER... -o OBJECT -c SOURCE
#
# One program of a self-built tree may hold a hundred files of cases. Where such a file is left out
# or doesn't compile, an empty object stands in for it, so that the others still link and run.
# hit/selfbuilt/building.py writes the lists in STATE, and reads the marks there.
state=$1
shift
for word; do
  [ "$source" = -o ] && object=$word
  source=$word
done
grep -qsxF -e "$source" "$state/case-files" || exec "$@"

case $object in /*) ;; *) object=$PWD/$object ;; esac
mark=$state/stand-ins/$(printf %s "$object" | sha1sum | cut -c-40)
cause=left-out
if ! grep -qsxF -e "$source" "$state/left-out"; then
  log=$("$@" 2>&1) && exit
  log=${log:-"error: the compiler ended with status $?, and said nothing"}
  cause=failed
fi
# The mark comes first, since an empty object without one would lose its cases unseen.
printf '%s\n' "$source" "$object" "$cause" "$log" > "$mark" && mv "$mark" "$mark.mark" || exit
exec cc -c -xc /dev/null -o "$object"
