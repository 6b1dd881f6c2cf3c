# A renderer's options point back at its object, unpinned, for callbacks into Ruby.
require_relative "support"
require "redcarpet"

renderer = Class.new(Redcarpet::Render::HTML) { def paragraph(text) = text.upcase }
compacted { renderer.new }.each do |each|
  expect "TEXT", Redcarpet::Markdown.new(each).render("text")
end
