import { TerraformOutput, TerraformStack } from "cdktn";
import type { Construct } from "constructs";
import { Pet } from "./.gen/providers/random/pet/index.js";
import { RandomProvider } from "./.gen/providers/random/provider/index.js";

/** A stack. To use another provider, run `tfsynth add` with its name, and import from .gen/providers. */
export class Greeting extends TerraformStack {
  constructor(scope: Construct, id: string, word: string) {
    super(scope, id);
    new RandomProvider(this, "random");
    const pet = new Pet(this, "pet", { length: 2 });
    new TerraformOutput(this, "greeting", { value: `${word}, ${pet.id}` });
  }
}
