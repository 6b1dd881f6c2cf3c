"""Reports and comparisons of sweepcheck's results.

    schema, loading, merging    results.json files -> one checked `Results`
    migration                   what files of an earlier sweepcheck lack
    shards, gaps                what the files leave out or leave unjudged
    outline                     `Results` -> a `document` that knows no format
    conformance, defects,
    audits, footprints,
    performance, experiments    its sections
    verdicts, overall, plots,
    units                       what the sections share
    page, markdown, drawing     the document -> HTML, Markdown and SVG
    exports                     `Results` -> CSV, JUnit XML and benchmark JSON
    comparison, estimates       two `Results` -> what changed
    knockout/                   a command of its own, which reads the results of its runs

Only `page`, which uses jinja2, needs more than the standard library.
"""


class Refusal(Exception):
    """A problem that the user can mend. Its text is the whole message."""
