# Ordinary use of CharlockHolmes, whose package has no tests.
require "minitest/autorun"
require "charlock_holmes"

describe CharlockHolmes do
  it "detects an encoding" do
    detector = CharlockHolmes::EncodingDetector.new
    assert_equal "UTF-8", detector.detect("Grüße aus Köln, schöne Grüße")[:encoding]
    refute_empty detector.detect_all("plain text")
    2.times { assert_includes CharlockHolmes::EncodingDetector.supported_encodings, "UTF-8" }
  end

  it "converts text" do
    assert_equal "é", CharlockHolmes::Converter.convert("\xE9".b, "ISO-8859-1", "UTF-8")
    assert_equal "e", CharlockHolmes::Transliterator.transliterate("é", "Latin-ASCII")
  end
end
