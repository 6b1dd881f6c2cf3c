"""Reports and comparisons of sweepcheck's results.

    schema, loading, merging    results.json files -> one checked `Results`
    migration                   what files of an earlier sweepcheck lack
    shards, gaps                what the files leave out or leave unjudged
    conformance, performance,
    experiments, outline        `Results` -> a `document` that knows no format
    page, markdown, drawing     the document -> HTML, Markdown and SVG
    exports                     `Results` -> CSV, JUnit XML and benchmark JSON
    comparison, estimates       two `Results` -> what changed
    knockout/                   a command of its own, which reads the results of its runs

Only `page` (jinja2) and `drawing` (matplotlib) need more than the standard library.
"""


class Refusal(Exception):
    """A problem that the user can mend. Its text is the whole message."""
