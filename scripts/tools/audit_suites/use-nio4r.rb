# Ordinary use of nio4r, whose own tests use the network.
require "minitest/autorun"
require "nio"

describe NIO do
  it "selects a pipe that has data" do
    selector = NIO::Selector.new
    reader, writer = IO.pipe
    selector.register(reader, :r).value = "first"
    assert_nil selector.select(0)
    writer << "text"
    assert_equal ["first"], selector.select(1).map(&:value)
    selector.select(1) { |monitor| assert_equal "text", monitor.io.read_nonblock(10) }
    selector.deregister(reader)
    selector.close
  end

  it "fills a buffer and drains it" do
    buffer = NIO::ByteBuffer.new(64)
    buffer << "text"
    assert_equal "text", buffer.flip.get
  end
end
