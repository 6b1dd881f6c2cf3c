# shellcheck shell=bash disable=SC2154
# The Go adapter passes on Debian's Go and on a current one, catches each build of them that lacks
# barriers, and proves or declares less when its tiers or its overlay are wrong. Then its linters.
command -v micromamba >/dev/null || fail "this check needs micromamba on PATH"
install_missing golang-go jq
prefix=${SWEEPCHECK_CONDA_PREFIXES:-$root/build-conda/prefixes}/go
[[ -d $prefix/conda-meta ]] ||
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge go-nocgo=1.26

# try WORKER STATUS COMMAND... runs one of the folder's test workers, and expects that exit status.
try() {
    local worker=$1 expected=$2 status=0
    shift 2
    cmake --build "$folder" --target "$worker" >"$folder/$worker.log" 2>&1 ||
        fail "cannot build $worker: see $folder/$worker.log"
    "$folder/bin/sweepcheck" "$@" -c "$adapter/$worker" --out "$folder/$worker" \
        >>"$folder/$worker.log" || status=$?
    ((status == expected)) || fail "$worker exits $status: see $folder/$worker.log"
}

# expect_caught WORKER TIERS CASE... expects those cases to fail, and those tiers to be blamed.
expect_caught() {
    local worker=$1 tiers=$2 failed blamed name
    shift 2
    try "$worker" 1 run --no-shrink --verbose compiled incremental
    failed=$(jq -r '.cases[] | select(.outcome == "fail").case' "$folder/$worker/results.json")
    for name in every-store-while-marking deleted-into-a-root overwritten-into-a-root "$@"; do
        grep -q "/$name$" <<<"$failed" || fail "$name passes on $worker"
    done
    blamed=$(grep -oP '^  deletion .*\(tier \K\w+' "$folder/$worker.log" | sort -u | xargs)
    [[ $blamed == "$tiers" ]] || fail "the deletions on $worker name the tiers '$blamed'"
    echo "$worker: $(wc -l <<<"$failed") cases fail, by deletions in: $blamed"
}

check_sabotage() {
    local moves=(every-block-while-marking hidden-behind-the-marker stack-changes-after-its-scan
        coroutine-runs-after-its-scan moved-within-half-scanned-holder)
    expect_caught go-raw-both "optimized unoptimized" "${moves[@]}"
    expect_caught go-raw-optimized optimized "${moves[@]}"
    expect_caught go-raw-unoptimized unoptimized every-block-while-marking
    sed -E 's/^func (bulkBarrierPreWrite\w*|typeBitsBulkBarrier)\(.*\{$/& if true { return }/' \
        "$("$go" env GOROOT)/src/runtime/mbitmap.go" >"$adapter/mbitmap.go"
    expect_caught go-raw-bulk "optimized unoptimized" bulk-copy-behind-the-marker \
        bulk-overwrite-ahead-of-the-marker shifted-past-the-marker passed-to-a-scanned-stack
}

check_misfits() {
    try go-wrong-tier 1 doctor
    grep -q "does not run in its tier" "$folder/go-wrong-tier.log" || fail "a wrong tier is proved"
    echo "package runtime; var _ = missing" >"$adapter/misfit.go"
    try go-misfit 0 doctor
    grep -q "Left out: steps" "$folder/go-misfit.log" || fail "a misfit of the overlay is not told"
    try go-misfit 0 fuzz --programs 100
}

lint() {
    local unformatted
    unformatted=$("$(dirname "$go")/gofmt" -l "$root/harness/adapters/go")
    [[ -z $unformatted ]] || fail "gofmt would change $unformatted"
    # vet reads the runtime without the overlay, so it can check only the build that needs none.
    (cd "$adapter/worker-go.go/module" &&
        CGO_ENABLED=1 CC=cc GOCACHE=$adapter/cache GOTOOLCHAIN=local "$go" vet -trimpath ./...)
    clang-tidy --quiet -p "$folder" "$root"/harness/adapters/go/*.c
}

for go_prefix in /usr "$prefix"; do
    go=$go_prefix/bin/go
    folder=$root/build-go/$("$go" env GOVERSION)
    adapter=$folder/harness/adapters/go
    build "$folder" -DSWEEPCHECK_ADAPTERS=go -DSWEEPCHECK_GO_PREFIX="$go_prefix"
    "$folder/bin/sweepcheck" doctor -c go --out "$folder/doctor" | grep -v '^ok'
    "$folder/bin/sweepcheck" run -c go --out "$folder/results"
    jq -e '.collectors[0].controls | .insertion == "seen" and .deletion == "seen"' \
        "$folder/results/results.json" >/dev/null || fail "a half of the barrier has no control"
    check_sabotage
    check_misfits
    lint
done
