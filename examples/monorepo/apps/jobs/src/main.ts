import { ServiceName } from "@acme/names";
import { RandomProvider } from "@acme/providers/random/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";

const app = new App();
const stack = new TerraformStack(app, "jobs");
new RandomProvider(stack, "random");
new TerraformOutput(stack, "name", { value: new ServiceName(stack, "service", "jobs").value });
app.synth();
