name: sweepcheck
on: [push, pull_request]
permissions:
  contents: read
env:
  # Write here the git URL that you got sweepcheck from. It must be readable without a login, and
  # cannot come from a repository variable or a secret, since pull requests from forks get neither.
  SWEEPCHECK_URL: ""
jobs:
  sweepcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Install packages
        run: sudo apt-get update && sudo apt-get install -y libjansson-dev
      - name: Build sweepcheck
        run: |
          : "${SWEEPCHECK_URL:?write its value in .github/workflows/sweepcheck.yml}"
          git clone --depth 1 "$SWEEPCHECK_URL" "$RUNNER_TEMP/source"
          cmake -S "$RUNNER_TEMP/source" -B "$RUNNER_TEMP/sweepcheck" -DSWEEPCHECK_ADAPTERS=none
          cmake --build "$RUNNER_TEMP/sweepcheck" -j "$(nproc)"
      - name: Check the collector
        run: |
          PATH=$RUNNER_TEMP/sweepcheck/bin:$PATH
          cmake -S . -B build
          cmake --build build
          sweepcheck doctor -c build/worker
          sweepcheck run -c build/worker --out results
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: sweepcheck-results
          path: results
