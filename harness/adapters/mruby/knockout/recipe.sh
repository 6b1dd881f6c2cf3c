# shellcheck shell=bash disable=SC2154
# For scripts/tools/long/knockout.sh: the knock-outs in mruby 3.1.0, and then the suite on 3.3.
install_missing rake
library=(make -s -f "$recipes/library.mk")

build_both() {
    MRUBY_CONFIG=$recipes/build_config.rb rake >rake.log
    build_worker "$PWD"
}

fetch mruby bookworm
build_both
rm build/host/lib/libmruby.a # whose members are in another order than make gives them
"${library[@]}"
relink=(cmake --build "$tree" --target worker-mruby/fast)
knock_out -c "$worker" --call 'mrb_*write_barrier*' --build "${library[*]@Q} && ${relink[*]@Q}" \
    --cases barrier --cases incremental --cases coroutine --cases 'collection-inside-*' --fuzz 1 \
    src/*.c mrbgems/*/src/*.c

fetch mruby trixie
build_both
"$sweepcheck" run -c "$worker" --variants 32 --out "$folder/run" | tail -n 1
