# A document's struct points back at its object, which only a finished block pins. So a compaction
# early in a parse leaves the pointer stale.
require_relative "support"
require "liquid/c"

class Collect < Liquid::Tag
  def parse(_tokens)
    $room.clear
    CONTROL ? GC.start : GC.compact
  end
end
Liquid::Template.register_tag("collect", Collect)

10.times do
  $room = Array.new(50_000) { Object.new }
  template = Liquid::Template.parse("{% collect %}{{ word }}")
  expect "text", template.render!("word" => "text")
end
