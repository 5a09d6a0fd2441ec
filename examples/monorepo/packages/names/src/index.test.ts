import { Pet } from "@acme/providers/random/pet";
import { RandomProvider } from "@acme/providers/random/provider";
import { TerraformStack, Testing } from "cdktf";
import "cdktf/lib/testing/adapters/jest";
import { ServiceName } from "./index";

Testing.setupJest();

function stackWithAName(): TerraformStack {
  const stack = new TerraformStack(Testing.app(), "test");
  new RandomProvider(stack, "random");
  new ServiceName(stack, "name", "shop");
  return stack;
}

test("starts with the service", () => {
  const synthesized = Testing.synth(stackWithAName());
  expect(synthesized).toHaveProvider(RandomProvider);
  expect(synthesized).toHaveResourceWithProperties(Pet, { prefix: "shop" });
  expect(synthesized).not.toHaveResourceWithProperties(Pet, { prefix: "other" });
});

test("passes the engine", () => {
  const folder = Testing.fullSynth(stackWithAName());
  expect(folder).toBeValidTerraform();
  expect(folder).toPlanSuccessfully();
});
