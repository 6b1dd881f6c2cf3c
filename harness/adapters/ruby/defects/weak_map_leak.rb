# A WeakMap's own struct is never freed. Fixed upstream by ruby/ruby pull request 7223 (Bug #19398).
def resident_after(maps)
  (maps / 1000).times do
    1000.times { ObjectSpace::WeakMap.new }
    GC.start
  end
  Integer(File.readlines("/proc/self/statm").first.split[1]) * 4096
end

before = resident_after(50_000)
kept = (resident_after(200_000) - before) / 200_000
puts "#{kept} bytes stay for each dead WeakMap"
exit kept < 8
