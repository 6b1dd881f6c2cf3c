# shellcheck shell=bash disable=SC2154
# For scripts/tools/long/knockout.sh: the knock-outs in mruby 3.1.0, and then the suite on 3.3.
install_missing rake

build_both() {
    MRUBY_CONFIG=$recipes/build_config.rb rake >rake.log
    build_worker "$PWD"
}

fetch mruby bookworm
build_both
library=(make -s -f "$recipes/library.mk")
relink=(cmake --build "$tree" --target worker-mruby/fast)
knock_out -c "$worker" --call 'mrb_*write_barrier*' --build "${library[*]@Q} && ${relink[*]@Q}" \
    --cases barrier --cases incremental --cases coroutine --cases 'collection-inside-*' --fuzz 1 \
    src/*.c mrbgems/*/src/*.c

fetch mruby trixie
build_both
"$sweepcheck" run -c "$worker" --variants 32 --out "$folder/run" | tail -n 1
