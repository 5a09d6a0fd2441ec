import json
import unittest

from cdktn import Testing
from greeting import Greeting


class GreetingTest(unittest.TestCase):
    def test_greets_a_pet(self) -> None:
        stack = Testing.synth(Greeting(Testing.app(), "test", "hi"))

        self.assertTrue(Testing.to_have_resource_with_properties(stack, "random_pet", {"length": 2}))
        self.assertEqual(json.loads(stack)["output"]["greeting"]["value"], "hi, ${random_pet.pet.id}")
