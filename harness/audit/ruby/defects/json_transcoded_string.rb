# The generator converts a string to UTF-8, and reads the copy with no RB_GC_GUARD while its buffer
# grows. The control's string needs no copy.
require_relative "support"
require "json"

text = "é\n" * 5000
wanted = text.to_json
text = text.encode("UTF-16LE") unless CONTROL
GC.stress = true
expect true, text.to_json == wanted
