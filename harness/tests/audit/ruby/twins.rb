# Plain use of twins.c. It keeps each value itself and never compacts, so it works either way.
class Record; end
require "twins"
class Derived < Twins::Untyped; end

def exercise
  kept = Array.new(15) { |i| "value #{i}" }
  tables = [kept.first(8), kept].map { |values| values.to_h { |value| [[value], value] } }
  Twins::Elsewhere.new.put(kept[1], Twins::Elsewhere.new)
  Twins::Barrier.new.put(kept[1])
  Twins.put_into(Twins::Argument.new, kept[2])
  begin
    Twins::Raising.new.put(kept[3])
  rescue IOError => e
    puts e.message
  end
  # Two calls that overlap without nesting.
  fibers = Array.new(2) { Fiber.new { Twins::Yielding.new.put { Fiber.yield } } }
  fibers.each(&:resume).each { |fiber| fiber.resume(kept[4]) }

  puts Twins::Unmarked.new(kept[5]).describe
  [Derived, Twins::Untyped].each { |kind| puts kind.new.tap { |box| box.set(kept[5]) }.get }
  puts Twins::Owner.new.tap { |box| box.put(kept[6]) }.describe
  puts Twins::Movable.new.tap { |box| box.hold(kept[7]) }.fetch
  puts Twins::Updated.new.tap { |box| box.keep(kept[8]) }.show
  Twins::Client.new.tap { |box| box.subscribe(-> { puts "called back" }) }.notify
  puts Twins.remember(kept[9]).recall
  puts Twins::Table.new.tap { |box| box.enter(kept[12]) }.look_up
  puts Twins::MovingTable.new.tap { |box| box.add(kept[13]) }.find
  puts Twins.add_name(kept[14]).first_name
  puts Twins.make_record.class
  puts Array.new(16) { Twins::Heavy.new.fill }.size
  if defined?(Twins::Embedded)
    puts Twins::Embedded.new.tap { |box| box.embed(kept[10]) }.read
    Twins::Declared.new.declare(kept[11])
  end
  tables.clear
  GC.start # so that none falls inside the next two
  puts Twins.join_items, Twins.count_letters("a" * 1000)
end

$stdout.sync = true
case ARGV[0]
when "thread"
  sleeper = Thread.new { sleep }
  Thread.new { exercise }.join
  sleeper.kill
when "fiber" then Fiber.new { exercise }.resume
when "fork"
  Twins::Heavy.new
  exit Process.wait2(fork { exercise })[1].success?
else exercise
end
