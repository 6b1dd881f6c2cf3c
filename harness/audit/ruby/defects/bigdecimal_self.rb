# A BigDecimal's struct points back at its object, and compaction does not update that pointer.
require_relative "support"
require "bigdecimal"

compacted { BigDecimal("0.5") }.each { |half| expect 2, BigDecimal(4).power(half).round }
