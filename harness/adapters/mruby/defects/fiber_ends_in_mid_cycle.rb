# When a fiber ends, fiber_terminate frees the variables of its block if mrb_object_dead_p says that
# they are dead. While a cycle is marking, it says so of anything that is not marked yet.
# Run it with `mruby`. It raises or crashes if the defect is there.
def new_pair(number)
  fiber = Fiber.new do
    kept = number
    Fiber.yield(-> { kept })
  end
  [fiber, fiber.resume]
end

GC.generational_mode = false
GC.step_ratio = 1 # so that marking lasts
pairs = Array.new(2000) { |number| new_pair(number) }
GC.start
pairs.each do |fiber, _|
  100.times { |size| Array.new(size % 10, 0) } # advances the marking, and reuses what was freed
  fiber.resume
end
pairs.each_with_index do |(_, closure), number|
  raise "closure #{number} lost its variable" unless closure.call == number
end
