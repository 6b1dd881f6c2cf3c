# Hash#replace has no write barrier, so an old hash loses the young values that it takes over.
#
# Run it with `mruby`. It raises or crashes if the defect is there.
def refill(hash)
  hash.replace({ key: [:kept] })
  nil
end

hash = {}
GC.start # makes it old
refill(hash)
100_000.times { [:reused] }
raise "the value was freed" unless hash[:key] == [:kept]
