# A method's list of call trees caches its wrapper, and compaction does not update that pointer.
require_relative "support"
require "ruby-prof"

# Local variables pin the profiles and their methods, which leaves only the lists to move.
profile = RubyProf::Profile.profile { 1.to_s }
first, second = profile.threads[0].methods
lists, = compacted(1) { [first.call_trees, second.call_trees] }
expect [true, true], [first.call_trees.equal?(lists[0]), second.call_trees.equal?(lists[1])]
