# Database#define_function gives SQLite the address of its block, and does not pin it.
require_relative "support"
require "sqlite3"

utf8 = SQLite3::Constants::TextRep::UTF8
exit_after_each([[:define_function], [:define_function_with_flags, utf8]]) do |method, *flags|
  db = SQLite3::Database.new(":memory:")
  numbers = compacted { |number| number.tap { db.send(method, "get#{number}", *flags) { number } } }
  numbers.each { |number| expect number, db.get_first_value("select get#{number}()") }
end
