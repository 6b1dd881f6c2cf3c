# Only the number of objects triggers a collection, so dead strings pile up whatever their size.
# Upstream's pull request 7338 addresses it.
#
# Run it with `mruby`. It raises if the defect is there.
GC.start
300.times { "x" * (1 << 20) }
status = File.open("/proc/self/status") { |file| file.read }
peak = status.split("VmHWM:")[1].to_i >> 10
raise "300 dead strings of 1 MiB peaked at #{peak} MiB" if peak > 75
