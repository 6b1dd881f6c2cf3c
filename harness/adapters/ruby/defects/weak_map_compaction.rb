# Compaction takes the list of the keys that share a value for an object, and its length for flags.
# Fixed upstream by ruby/ruby pull request 7518 (Bug #19529).
[30, 62].each do |keys|
  maps = Array.new(20) { ObjectSpace::WeakMap.new }
  value = Object.new
  maps.each { |map| keys.times { |key| map[key] = value } }
  GC.compact
  maps.clear
  GC.start
end
puts "no crash"
