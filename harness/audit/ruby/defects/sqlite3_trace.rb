# Database#trace gives SQLite the database's address, and does not pin it.
require_relative "support"
require "sqlite3"

count = 0
databases = compacted { SQLite3::Database.new(":memory:").tap { |db| db.trace { count += 1 } } }
databases.each { |db| db.execute("select 1") }
expect true, count >= databases.size
