# An identity Set hashes its members by address, yet lets compaction move them. An identity Hash pins
# its keys. Fixed upstream by ruby/ruby pull request 16923 (Bug #22064).
set = Set.new.compare_by_identity.merge(Array.new(100) { Object.new })
GC.verify_compaction_references(expand_heap: true, toward: :empty)
puts "#{set.count { |member| !set.include?(member) }} of #{set.size} members are not found"
