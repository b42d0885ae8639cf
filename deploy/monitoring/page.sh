#!/bin/sh
# Prints a page of a manager in kube-system, such as /debug/reconciles, through a port-forward.
# It reads as the ServiceAccount of debug-reader.yaml, and fails unless the answer is a success.
set -eu

if [ $# -ne 3 ]; then
  echo 'usage: page.sh POD PORT PATH' >&2
  exit 1
fi

token=$(kubectl --namespace=kube-system create token outtree-debug-reader --duration=10m)
log=$(mktemp)
kubectl --namespace=kube-system port-forward --address=127.0.0.1 "$1" ":$2" > "$log" &
forward=$!
trap 'kill "$forward" 2> /dev/null || true; rm "$log"' EXIT
trap 'exit 1' INT TERM

until port=$(sed -n 's/^Forwarding from 127.0.0.1:\([0-9]*\) .*/\1/p' "$log") && [ "$port" ]; do
  kill -0 "$forward" 2> /dev/null || exit 1
  sleep 1
done

# The token goes by a pipe, since every user of a machine can read its commands' arguments.
# A manager's certificate is self-signed, and the API server has already vouched for the pod.
echo "Authorization: Bearer $token" |
  curl --silent --show-error --fail-with-body --insecure --noproxy '*' --header @- "https://127.0.0.1:$port$3"
