import assert from "node:assert/strict";
import { test } from "node:test";
import { Testing } from "cdktn";
import { Greeting } from "./greeting.js";

test("greets a pet", () => {
  const stack = Testing.synth(new Greeting(Testing.app(), "test", "hi"));

  assert.ok(Testing.toHaveResourceWithProperties(stack, "random_pet", { length: 2 }));
  assert.equal(JSON.parse(stack).output.greeting.value, "hi, ${random_pet.pet.id}");
});
