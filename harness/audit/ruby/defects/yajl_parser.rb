# A parser gives yajl its own address for the callbacks, and does not pin itself.
require_relative "support"
require "yajl"

compacted { Yajl::Parser.new }.each { |parser| expect [1], parser.parse("[1]") }
