# A sample that is taken just before StackProf.stop stays in frames_buffer, which nothing marks,
# and the next profile records it. The control keeps the sampled code alive.
require_relative "support"
require "stackprof"

# Nothing between the long addition and the stop lets Ruby record the sample.
SOURCE = <<~RUBY
  text = "x" * 20_000_000
  StackProf.start(mode: :wall, interval: 1000)
  text + text
  StackProf.stop
RUBY
Fiber.new do
  code = RubyVM::InstructionSequence.compile(SOURCE, "dropped.rb")
  $kept = code if CONTROL
  code.eval
  StackProf.results
  nil
end.resume
3.times { GC.start }
Array.new(100_000) { "filler" }
frames = StackProf.run(mode: :custom) { StackProf.sample }[:frames].values
expect true, frames.all? { |frame| frame[:name].is_a?(String) }
