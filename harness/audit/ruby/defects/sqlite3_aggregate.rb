# An aggregate gives SQLite the address of an object that only an array holds, so it is not pinned.
require_relative "support"
require "sqlite3"

db = SQLite3::Database.new(":memory:")
counter = Class.new do
  def step(_value) = @count = (@count || 0) + 1
  def finalize = @count
end
names = compacted { |number| "count#{number}".tap { |name| db.define_aggregator(name, counter.new) } }
names.each { |name| expect 1, db.get_first_value("select #{name}(7)") }
