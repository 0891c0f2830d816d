"""The project's own pages, routes and checks are valid."""

import unittest

from ascendc_skills import cli


class IndexTest(unittest.TestCase):
    def test_the_knowledge_base_has_no_problems(self):
        args = cli.parse(["validate"])
        reply = args.run(args)
        self.assertFalse(reply.data["problems"], f"\n{reply.text}")
