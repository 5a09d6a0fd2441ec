from cdktn import TerraformOutput, TerraformStack
from constructs import Construct
from imports.random.pet import Pet
from imports.random.provider import RandomProvider


class Greeting(TerraformStack):
    """A stack. To use another provider, run `tfsynth add` with its name, and import it as random is."""

    def __init__(self, scope: Construct, name: str, word: str) -> None:
        super().__init__(scope, name)
        RandomProvider(self, "random")
        pet = Pet(self, "pet", length=2)
        TerraformOutput(self, "greeting", value=f"{word}, {pet.id}")
