# What this prints must be the same with the audit and without it.
require "lookalikes"
$VERBOSE = nil
$stdout.sync = true
children = 0
trap("CHLD") { children += 1 }

thing = Thing.new
text = +"text"
3.times { p Thing.last_wrapper, thing.repeated?(text), thing.describe_statics }
3.times { thing.lend(text) { p thing.borrow } }
3.times { thing.lend(text) { Thread.new { p thing.borrow }.join } }
lender = Fiber.new { loop { thing.lend(text) { Fiber.yield } } }
3.times { lender.resume.then { p thing.borrow } }

p thing.point_at(thing.address_of(text)).follow

counted = Array.new(3) { |i| "counted #{i}" }
counted.each { |value| p thing.tabulate(value.upcase, value).summarize }
ObjectSpace.define_finalizer(counted[0], proc { thing.clear_weak_set })
p thing.add_weakly(counted[0]).weak_member

thing.announce_first(+"first")
thing.announce_last(+"last") { p thing.list(1, 2) }
thing.announce_last(+"moved") { GC.compact }
thing.store_registered
Thing.new.store_unprotected(+"unprotected")
p Array.new(16) { Thing.new.grow }.size

(input, feed), (drain, output) = IO.pipe, IO.pipe
feed.write("abcdef")
3.times { p thing.touch_the_world(nil, output.fileno) }
3.times { p thing.touch_the_world(input.fileno, output.fileno) }
p drain.read_nonblock(100)

thing.swap_errno(77)
p thing.swap_errno(0)
p thing.list_fifteen(*1..15), thing.respond_to?(:absent)
p thing.method(:list) == thing.method(:list_too), thing.method(:list_fifteen).arity
p catch(:out) { thing.lend(text) { throw :out, 1 } }, thing.lend(text) { break 2 }
Array.new(3) { Thread.new { 3.times { Thing.new.churn } } }.each(&:join)
100.times { Fiber.new { Thing.new.lend(text) { Fiber.yield } }.resume }
GC.start
thing.announce_first(+"after the dropped fibers")
p children, Process.waitall

ractor = Ractor.new { Array.new(100) { Thing.new.list(1) }.size }
p ractor.respond_to?(:value) ? ractor.value : ractor.take
p thing.repeated?(text)
