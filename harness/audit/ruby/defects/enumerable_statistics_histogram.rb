# Init keeps the class Histogram, which Ruby code defines, in a static that it does not register.
require_relative "support"
compacted(1) { require "enumerable/statistics" }
expect EnumerableStatistics::Histogram, [1, 2, 3].histogram.class
