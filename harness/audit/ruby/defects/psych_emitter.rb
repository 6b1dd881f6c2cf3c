# An emitter gives libyaml its own address for the write callback, and does not pin itself.
require_relative "support"
require "psych"
require "stringio"

compacted { StringIO.new.then { |io| [Psych::Emitter.new(io), io] } }.each do |emitter, io|
  emitter.start_stream(Psych::Parser::UTF8).start_document([], [], true)
  emitter.scalar("text", nil, nil, true, false, Psych::Nodes::Scalar::ANY).end_document(true)
  expect "text\n", io.string
end
