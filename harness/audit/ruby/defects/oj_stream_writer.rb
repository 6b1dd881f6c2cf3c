# A stream writer has no mark function, so its stream is freed. The control keeps the streams.
require_relative "support"
require "oj"
require "stringio"

kept = []
writers = Array.new(200) { Oj::StreamWriter.new(StringIO.new.tap { |io| kept << io if CONTROL }) }
GC.start
strangers = Array.new(50_000) { StringIO.new }
writers.each { |writer| writer.push_value(1) }.each(&:flush)
expect [""], strangers.map(&:string).uniq
