#!/bin/sh
# One job of `runner run --on slurm`. It starts in the folder of its logs.
# Usage: job.sh ROLE FOLDER SHARDS RUN COMMAND...
# All arrives as arguments, so no name is ever read as shell code.
role=$1 logs=$PWD shards=$3
export RUNNER_RUN="$4"
cd "$2" || exit 2
shift 4
case $role in
  inputs) "$@" --shared-inputs ;;
  shard) "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" ;;
  collect)
    "$@" >"$logs/table.txt" 2>"$logs/messages.txt"
    echo $? >"$logs/status"
    ;;
esac
# Status 1 is for failed fits, which the results report.
[ $? -le 1 ]
