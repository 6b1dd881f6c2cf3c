# The trees of documents and readers come from malloc, and Ruby is not told. So dropped ones pile
# up with no collection. The control collects by itself.
require_relative "support"
require "libxml"

def resident_mib = File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i / 1024

TEXT = "<a>#{"<b>text</b>" * 4000}</a>".freeze
makers = {
  documents: -> { LibXML::XML::Document.string(TEXT) },
  readers: -> { LibXML::XML::Reader.string(TEXT).tap(&:read).expand }
}
exit_after_each(makers) do |name, make|
  GC.start
  before = resident_mib
  300.times do |round|
    make.call
    GC.start if CONTROL && round % 16 == 0
  end
  growth = resident_mib - before
  abort "300 dropped #{name} keep #{growth} MiB" if growth > 128
end
