# Database#collation gives SQLite the address of a comparator that only a hash holds, so it is not
# pinned.
require_relative "support"
require "sqlite3"

db = SQLite3::Database.new(":memory:")
backwards = Class.new { def compare(left, right) = right <=> left }
names = compacted { |number| "order#{number}".tap { |name| db.collation(name, backwards.new) } }
names.each { |name| expect 1, db.get_first_value("select 'b' < 'a' collate #{name}") }
