# Sourced after env.sh by the scripts that test, to keep every processor busy.

# Every simulator compiles Verilator's own library again, and every BIOS a C library, each in a
# folder of its own.
export OBJCACHE=ccache CCACHE=ccache CCACHE_NOHASHDIR=1
export CCACHE_BASEDIR=${LIMBER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/limber}
# No JVM lives long enough to gain from its optimizing compiler.
export JAVA_TOOL_OPTIONS="${JAVA_TOOL_OPTIONS:-} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

titles=() logs=() processes=()

# beside TITLE COMMAND...: starts the command in the background.
beside() {
  titles+=("$1") logs+=("$(mktemp)")
  (
    trap - INT # a background job would outlive Ctrl-C
    TIMEFORMAT='%0R s, and %0U s of processor time'
    time "${@:2}"
  ) >"${logs[-1]}" 2>&1 &
  processes+=($!)
}

# Prints the output of each, and fails if any has.
await_those_beside() {
  local index verdict status=0
  for index in "${!processes[@]}"; do
    verdict=
    wait "${processes[index]}" || verdict=": FAILED" status=1
    step "${titles[index]}$verdict"
    cat "${logs[index]}"
    rm "${logs[index]}"
  done
  return "$status"
}
