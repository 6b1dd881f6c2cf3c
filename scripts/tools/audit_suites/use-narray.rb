# Ordinary use of NArray, whose package has no tests.
require "minitest/autorun"
require "narray"

describe NArray do
  it "does arithmetic, and shares its data with a view" do
    grid = NArray.float(4, 4).indgen!
    assert_equal 240, (grid * 2).sum
    assert_equal [0, 4, 8, 12], grid.transpose(1, 0)[true, 0].to_a
    grid.reshape(16)[0] = 7
    assert_equal 7, grid[0, 0]
  end

  it "holds objects" do
    words = NArray.object(3).fill!("a")
    words[1] = "b" * 40
    assert_equal [1, 40, 1], words.collect(&:size).to_a
  end

  it "solves a system" do
    assert_equal [1, 2], (NVector[2.0, 8.0] / NMatrix[[2.0, 0.0], [0.0, 4.0]]).to_a
  end
end
