# The push parsers for XML and HTML give libxml2 their own addresses, and do not pin themselves.
require_relative "support"
require "nokogiri"

exit_after_each([Nokogiri::XML, Nokogiri::HTML4]) do |language|
  parsers = compacted { language::SAX::PushParser.new(Nokogiri::XML::SAX::Document.new) }
  parsers.each { |parser| parser.write("<p>text</p>", true) }
end
