"""The knowledge base as data: its pages, routes and checks, and the rules that hold them together."""
