#!/bin/sh
# Runs `kcm plan` from the image, in a copy of the live manager's pod: on its Node, with its flags
# and its files. It prints the plan and exits as `kcm plan` does, with 0, 2 for changes, or 1.
# With --doctor it runs `kcm doctor` in the same way.
set -eu
trap 'exit 1' EXIT

command=plan
if [ "${1-}" = --doctor ]; then
  command=doctor
  shift
fi
if [ $# -lt 2 ]; then
  echo 'usage: plan.sh [--doctor] IMAGE NODE [FLAG...]' >&2
  exit
fi
image=$1 manager=kube-controller-manager-$2
shift 2

kube() { kubectl --namespace=kube-system "$@"; }
quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/''/g")"; }

# The manager's flags are the words after its name. Under kOps, a log redirector's come before it.
flags=$(kube get pod "$manager" --output=go-template='{{with index .spec.containers 0}}
{{range .command}}{{printf "%q\n" .}}{{end}}{{range .args}}{{printf "%q\n" .}}{{end}}{{end}}')
flags=$(printf %s "$flags" | sed -E '1,/^"([^-].*)?kube-controller-manager"$/d; s/$/,/')
for flag; do flags="$flags $(quoted "$flag"),"; done

# It keeps no label, probe, port or request of the manager's, so that nothing takes it for one.
copy=$(kube get pod "$manager" --output=json | kube patch --local --filename=- --output=json --type=json --patch="[
  {op: add, path: /metadata, value: {generateName: kcm-$command-}},
  {op: add, path: /status, value: {}},
  {op: add, path: /spec/restartPolicy, value: Never},
  {op: add, path: /spec/automountServiceAccountToken, value: false},
  {op: add, path: /spec/containers/0/image, value: $(quoted "$image")},
  {op: add, path: /spec/containers/0/command, value: [kcm, $command]},
  {op: add, path: /spec/containers/0/args, value: [$flags]},
  $(for field in livenessProbe readinessProbe startupProbe ports resources; do
    echo "{op: add, path: /spec/containers/0/$field, value: null},"
  done)
]")
pod=$(printf %s "$copy" | kube create --filename=- --output=name)

code=1
trap 'kube delete "$pod" >/dev/null; exit "$code"' EXIT
trap exit INT TERM
status() { kube get "$pod" --output=jsonpath="$1"; }
give_up() {
  echo "plan.sh: $1: $(status '{.status..state..reason} {.status..state..message}{.status.message}')" >&2
  exit
}
waited=0
while state=$(status '{.status.phase}:{..waiting.reason}:{..terminated.exitCode}'); do
  case $state in
    *:[012]) kube logs "$pod" && code=${state##*:}; exit ;;
    Failed:* | *Err* | *BackOff* | *InvalidImageName*) give_up 'the pod failed' ;;
    Pending:*) [ $((waited += 1)) -le 300 ] || give_up 'the pod does not start' ;;
  esac
  sleep 1
done
