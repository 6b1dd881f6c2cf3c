# A stream keeps its own address in z_stream.opaque, unpinned, and looks up dictionaries through it.
require_relative "support"
require "zlib"

deflate = Zlib::Deflate.new
deflate.set_dictionary("words")
packed = deflate.deflate("words", Zlib::FINISH)
streams = compacted { Zlib::Inflate.new.tap { |stream| stream.add_dictionary("words") } }
streams.each { |stream| expect "words", stream.inflate(packed) }
