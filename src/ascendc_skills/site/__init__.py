"""The documentation site. mkdocs.yml names `hook`, and only MkDocs imports it."""
