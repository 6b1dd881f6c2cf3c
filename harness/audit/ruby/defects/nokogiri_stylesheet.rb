# A stylesheet's _private points back at its object, unpinned. Custom functions are set up through
# it.
require_relative "support"
require "nokogiri"

functions = Class.new { def word = "text" }
sheet = <<~XML
  <stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform" xmlns:f="urn:f"
              extension-element-prefixes="f">
    <template match="/"><value-of select="f:word()"/></template>
  </stylesheet>
XML
sheets = compacted { Nokogiri::XSLT(sheet, "urn:f" => functions) }
sheets.each { |each| expect "text", each.transform(Nokogiri::XML("<a/>")).children.text }
