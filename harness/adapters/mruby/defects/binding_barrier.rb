# Binding#local_variable_set runs its barrier on the binding's own environment, even when the
# variable is in an outer one. So an old closure loses a young value that a new binding gives it.
# Run it with `mruby`. It raises or crashes if the defect is there.
def new_closures
  variable = nil
  [-> { variable }, -> { binding }]
end

def refill(maker)
  maker.call.local_variable_set(:variable, [:kept])
  nil
end

reader, maker = new_closures
GC.start # makes them old
refill(maker)
100_000.times { [:reused] }
raise "the value was freed" unless reader.call == [:kept]
