# Each script here fails on a plain Ruby. With the argument "control" it leaves out the one thing
# that brings on the defect, and passes.
CONTROL = ARGV[0] == "control"
Process.setrlimit(:CORE, 0)

# Returns many results of the block, after a compaction has had room to move them. The control has
# a collection that moves nothing.
def compacted(count = 200, &block)
  room = Array.new(50_000) { Object.new }
  results = Array.new(count, &block)
  room.clear
  CONTROL ? GC.start : GC.compact
  results
end

def expect(wanted, got)
  abort "expected #{wanted.inspect}, got #{got.inspect}" unless wanted == got
end

# Tries each variant in a process of its own. The script then fails only if all of them do, and the
# control if any does.
def exit_after_each(variants)
  passed = variants.map { |variant| Process.wait2(fork { yield variant }).last.success? }
  exit CONTROL ? passed.all? : passed.any?
end
