# Database#authorizer= gives SQLite the database's address, and does not pin it.
require_relative "support"
require "sqlite3"

databases = compacted { SQLite3::Database.new(":memory:").tap { |db| db.authorizer = proc { true } } }
databases.each { |db| expect 1, db.get_first_value("select 1") }
