# A closure does not keep the fiber that its variables live in, and a frame assigns its own
# variables without a barrier. So if a fiber runs and is dropped before the marker reaches it, a
# closure that is already marked loses the value.
# Run it with `mruby`. It raises or crashes if the defect is there.
def frame
  variable = nil
  variable = Fiber.yield(-> { variable })
  Fiber.yield
end

# The fiber and the value are at the end of a chain, which the marker takes long over.
def set_up
  fiber = Fiber.new { frame }
  reader = fiber.resume
  chain = [fiber, [:kept]]
  1000.times { chain = [chain] }
  result = [chain, reader]
  fiber = chain = nil
  result
end

def run_and_drop(chain)
  chain = chain[0] while chain.size == 1
  chain.shift.resume(chain.pop)
  nil
end

GC.generational_mode = false
GC.step_ratio = 1
0.step(200, 20) do |steps|
  $pair = set_up
  GC.start
  (steps * 1024).times { [:garbage] }
  run_and_drop($pair[0])
  GC.start
  5000.times { [:reused] }
  raise "the value was freed" unless $pair[1].call == [:kept]
end
