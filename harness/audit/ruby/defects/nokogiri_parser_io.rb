# A SAX parser's context gives libxml2 the address of its IO, and neither marks nor pins it.
require_relative "support"
require "nokogiri"
require "stringio"

pairs = compacted do
  io = StringIO.new("<a/>")
  [Nokogiri::XML::SAX::ParserContext.io(io, 0), io]
end
pairs.each do |context, io|
  context.parse_with(Nokogiri::XML::SAX::Parser.new)
  expect true, io.eof?
end
