# An xmlDoc's _private points back at its object, and compaction does not update it.
require_relative "support"
require "libxml"

documents = compacted { LibXML::XML::Document.string("<a/>") }
documents.each { |document| expect true, document.root.parent.equal?(document) }
